-- Derives the count tables of $month, such as '22-08', from the raw archive at $data, and writes them
-- into the folder $tables. Run it in sql/, with the extension loaded, after parameters.sql.
.bail on
.read ingest/fit/archive_misfit.sql
.read ingest/fit/print_misfit.sql
.read ingest/metrics.sql

.read ingest/month_faults.sql
.read ingest/folders.sql
.read ingest/month_daily.sql
.read ingest/day_summaries.sql
.read ingest/month_os_all.sql
.read ingest/month_cov_all.sql
.read ingest/month_power_all.sql
.read ingest/month_configured_cpus.sql
.read ingest/month_thermal.sql
.read ingest/month_months.sql
