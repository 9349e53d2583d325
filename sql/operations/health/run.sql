-- Needs the count tables under $tables, the logs $events, and the logs $applied, which may be NULL.
-- Reads: bad_batches, cordon_findings, cordons, core_ledger, node_alerts, sdc_events, skipped_lines
.print Reading the events
.read operations/health/log_lines.sql
.read operations/health/skipped_lines.sql
.read operations/common/dies.sql
.read lots/run.sql

.print Placing the events on dies
.read operations/health/log_records.sql
.read operations/health/detections.sql
.read operations/health/applied_cordons.sql
.read operations/health/event_numberings.sql
.read operations/health/placements.sql
.read operations/health/confirmations.sql
.read operations/health/signatures.sql
.read operations/health/sdc_events.sql
.read operations/health/node_alerts.sql
.read operations/health/die_seats.sql
.read operations/health/logical_cores.sql
.read operations/health/faulty_cores.sql
.read operations/health/core_ledger.sql
.read operations/health/bad_batches.sql

.print Writing the cordons
.read operations/health/cpu_sets.sql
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

-- Plain lines, which no narrow terminal cuts short. A name that is not a plain word is quoted, since it comes from a log.
CREATE OR REPLACE TEMP MACRO shown(name) AS if(regexp_full_match(name, '[\w.-]+'), name, to_json(name)::VARCHAR);
.mode list
.headers off
SELECT format('Node {}: {} alert, first at {}', shown(node_id), alert, reached_at) FROM node_alerts WHERE highest_level >= 3;
SELECT format('Node {}: {}', shown(node_id), if(status = 'ok', 'cordon CPUs ' || isolcpus, 'left out of the command files; ' || status)) FROM cordons;
.headers on
.mode duckbox
