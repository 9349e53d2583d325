-- From the MSR files in $files to daily counts under $tables, which must have a folder daily/.
.read blue_waters/counter_days.sql
.read blue_waters/daily.sql
