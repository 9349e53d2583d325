.print Checking whether the maps can be trusted
.read checks/silent_positions.sql
.read checks/extraction_checks.sql
.read checks/boot_days.sql
.read checks/os_counts.sql
.read checks/irregular_days.sql
.read checks/fading_days.sql
.read checks/os_departures.sql
.read checks/collector_checks.sql
.read checks/tag_swap_check.sql
.read checks/checks.sql
