-- Read from_archive.sql or from_table.sql first.
-- Reads: core_means, drift_cores
.print Following each core's temperature
SET VARIABLE checked = (SELECT require_rows(count(*), 'core temperature') FROM core_means);
.read operations/drift/core_days.sql
.read operations/drift/drift_days.sql
.read operations/drift/drift_alerts.sql
.read operations/drift/drift_cores.sql

SELECT rank, node, socket, core, hard_alerts, soft_alerts, round(drift_degrees, 1) AS drift_degrees FROM drift_cores ORDER BY rank LIMIT 10;
SELECT sum(judged_days) AS judged_core_days, sum(soft_alerts) AS soft_alerts, sum(hard_alerts) AS hard_alerts FROM drift_cores;
