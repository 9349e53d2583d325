-- One row per die and core with a detection.
-- Reads: confirmations, faulty_cores, sdc_events, signatures
CREATE OR REPLACE TABLE core_ledger AS
WITH histories AS (
    SELECT
        die_id, core, if(bool_or(confirms), 'confirmed', 'suspected') AS state, count(*) AS events,
        min(timestamp) AS first_detection, max(timestamp) AS last_detection,
        min(timestamp) FILTER (confirms) AS confirmed_at, max(alert_level) AS highest_level,
        distinct_text(list(operation)) AS operations,
        distinct_text(flatten(list(bits))) AS flipped_bits, distinct_text(flatten(list(fields))) AS flipped_fields
    FROM sdc_events JOIN signatures USING (event) JOIN confirmations USING (event)
    GROUP BY die_id, core
)
SELECT histories.*, whereabouts, node, socket, cpu_list(cpus) AS cpus, seen_on
FROM histories JOIN faulty_cores USING (die_id, core)
ORDER BY die_id, core;

COMMENT ON TABLE core_ledger IS 'One row per physical core that was caught computing wrongly. It follows its die from socket to socket.';
COMMENT ON COLUMN core_ledger.die_id IS 'The die, as in dies.';
COMMENT ON COLUMN core_ledger.core IS 'The position on the die.';
COMMENT ON COLUMN core_ledger.state IS 'suspected, or confirmed once enough different operations failed close together.';
COMMENT ON COLUMN core_ledger.events IS 'Its detections.';
COMMENT ON COLUMN core_ledger.first_detection IS 'The first, in UTC.';
COMMENT ON COLUMN core_ledger.last_detection IS 'The last.';
COMMENT ON COLUMN core_ledger.confirmed_at IS 'When it became confirmed.';
COMMENT ON COLUMN core_ledger.highest_level IS 'The highest alert level of its events.';
COMMENT ON COLUMN core_ledger.operations IS 'The operations that failed.';
COMMENT ON COLUMN core_ledger.flipped_bits IS 'Every bit that ever flipped, the lowest being 0.';
COMMENT ON COLUMN core_ledger.flipped_fields IS 'For floating point, their fields: sign, exponent, mantissa.';
COMMENT ON COLUMN core_ledger.whereabouts IS 'At the end of the telemetry: in service, core silent, or die removed.';
COMMENT ON COLUMN core_ledger.node IS 'The node that holds the die now.';
COMMENT ON COLUMN core_ledger.socket IS 'Its socket there.';
COMMENT ON COLUMN core_ledger.cpus IS 'The core''s logical CPUs now. NULL if it has none, or they are uncertain.';
COMMENT ON COLUMN core_ledger.seen_on IS 'The last day on which that node showed its numbering.';
