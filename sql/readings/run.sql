-- From the tables of sensors in $files to daily counts under $tables, which must have a folder daily/.
.read readings/readings.sql
.read readings/daily.sql
.read readings/measured.sql
