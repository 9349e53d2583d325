.print Checking whether the maps can be trusted
.read checks/extraction_checks.sql
.read checks/collector_checks.sql
.read checks/tag_swap_check.sql
.read checks/checks.sql
