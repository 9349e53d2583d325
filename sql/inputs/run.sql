.print Finding the input tables
.read inputs/input_files.sql
.read inputs/archive_months.sql
.read inputs/presence.sql
.read inputs/os_days.sql
.read inputs/node_days.sql
.read inputs/power_days.sql
.read inputs/thermal_pairs.sql
.read inputs/configured_cpus.sql
