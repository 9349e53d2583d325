-- The pipeline: from the count tables under $tables to a new database at $database.
-- Run it in this folder, with the extension loaded, after parameters.sql.

.read publish/open.sql
.read inputs/run.sql
.read ingest/archive_months.sql
.read maps/run.sql
.read maps/print_day_usage.sql
.read lots/run.sql
.read lifecycle/run.sql
.read checks/run.sql
.read nulls/run.sql
.read study/run.sql
.read claims/run.sql
.read publish/close.sql
.read claims/verdict.sql
