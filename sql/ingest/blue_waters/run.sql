-- From the MSR files in $data to daily counts under $tables, which must have a folder daily/.
.read ingest/blue_waters/counter_days.sql
.read ingest/blue_waters/daily.sql
