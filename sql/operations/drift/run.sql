-- Needs the count tables under $tables, and core_means from from_archive.sql or from_table.sql.
.print Following each core's temperature
SET VARIABLE checked = (SELECT require_rows(count(*), 'core temperature') FROM core_means);
CREATE OR REPLACE TEMP TABLE watched_nodes AS SELECT DISTINCT node FROM core_means;
.read operations/common/numberings.sql
.read operations/drift/core_offsets.sql
.read operations/drift/drift_steps.sql
.read operations/drift/drift_alerts.sql
.read operations/drift/drift_cores.sql

SELECT node, socket, core, soft_alerts, hard_alerts, round(drift_degrees, 1) AS drift_degrees
FROM drift_cores
ORDER BY abs(drift_degrees) DESC NULLS LAST, node, socket, core
LIMIT 10;
