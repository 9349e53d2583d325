-- The maps and the dies, from the count tables under $tables, as the main pipeline finds them.
.read inputs/run.sql
.read maps/run.sql
.read checks/run.sql
.read lifecycle/run.sql
