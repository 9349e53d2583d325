-- From the tables of readings in $data to daily counts under $tables, which must have a folder daily/.
.read ingest/readings/daily.sql
.read ingest/readings/measured.sql
