.print Measuring losses, replacements and reboots
.read rates/steady_sockets.sql
.read rates/census_figures.sql
.read rates/loss_figures.sql
.read rates/transition_figures.sql
.read rates/traces.sql
.read rates/replacement_figures.sql
.read rates/gap_bins.sql
.read rates/reboot_tallies.sql
.read rates/reboot_strata.sql
.read rates/reboot_excess.sql
.read rates/reboot_figures.sql
.read rates/stability_figures.sql
.read rates/lifecycle_figures.sql
