-- Needs the count tables under $tables, the logs $events, and the logs $applied, which may be NULL.
.print Reading the events
.read operations/health/log_lines.sql
.read operations/health/skipped_lines.sql
.read operations/common/dies.sql
.read lots/run.sql

.print Placing the events on dies
.read operations/health/detections.sql
.read operations/health/applied_cordons.sql
.read operations/health/watched_nodes.sql
.read operations/common/numberings.sql
.read operations/health/placements.sql
.read operations/health/signatures.sql
.read operations/health/sdc_events.sql
.read operations/health/node_alerts.sql
.read operations/health/logical_cores.sql
.read operations/health/core_ledger.sql
.read operations/health/bad_batches.sql

.print Writing the cordons
.read operations/health/cordons.sql
.read operations/health/cordon_findings.sql
.read operations/health/cordon_files.sql
.read operations/health/metrics_file.sql
.read operations/health/evidence_files.sql

SELECT die_id, core, state, events, highest_level, whereabouts, node, cpus FROM core_ledger ORDER BY state, die_id, core LIMIT 20;
SELECT
    count(*) AS events, count(*) - count(die_id) AS not_placed, (SELECT count(*) FROM skipped_lines) AS skipped_lines,
    (SELECT count(DISTINCT signature) FROM bad_batches) AS bad_batches, (SELECT count(*) FROM cordon_findings) AS cordon_findings
FROM sdc_events;
