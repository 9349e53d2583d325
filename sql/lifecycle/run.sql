.print Following the dies
.read lifecycle/record.sql
.print Measuring losses, replacements and reboots
.read lifecycle/census_figures.sql
.read lifecycle/loss_figures.sql
.read lifecycle/transition_figures.sql
.read lifecycle/traces.sql
.read lifecycle/replacement_figures.sql
.read lifecycle/gap_bins.sql
.read lifecycle/reboot_tallies.sql
.read lifecycle/reboot_strata.sql
.read lifecycle/reboot_excess.sql
.read lifecycle/reboot_figures.sql
.read lifecycle/stability_figures.sql
.read lifecycle/lifecycle_figures.sql
