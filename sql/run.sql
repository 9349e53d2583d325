-- The pipeline: from the count tables under $tables to a new database at $database.
-- Run it in this folder, with the extension loaded, after parameters.sql. Each folder with a run.sql is a stage.
.read open.sql

.read inputs/run.sql
.read maps/run.sql
.read checks/run.sql
.read lifecycle/run.sql
.read lots/run.sql
.read rates/run.sql
.read bi/run.sql
.read study/run.sql
.read claims/run.sql

.read publish/close.sql
.read publish/reopen_script.sql
.read claims/verdict.sql
