-- One row per detection. An event that could not be placed still alerts, under its logical number.
-- Reads: detections, placements, signatures
CREATE OR REPLACE TABLE sdc_events AS
SELECT
    event, timestamp, node_id, node, socket, core_id, die_id, core, placement, operation,
    '0x' || expected AS expected_result, '0x' || actual AS actual_result,
    distinct_text(bits) AS flipped_bits, distinct_text(fields) AS flipped_fields, signature,
    CASE
        WHEN count(DISTINCT socket) OVER on_node >= $emergency_sockets THEN 4
        WHEN count(*) OVER on_core >= $critical_events OR count(DISTINCT core_key) OVER on_node >= $critical_cores THEN 3
        WHEN count(*) OVER on_core >= $warning_events THEN 2
        ELSE 1
    END AS alert_level,
    file, line
FROM detections JOIN placements USING (event) JOIN signatures USING (event)
WINDOW on_node AS (PARTITION BY node_id ORDER BY timestamp RANGE $alert_window PRECEDING),
    on_core AS (PARTITION BY node_id, core_key ORDER BY timestamp RANGE $alert_window PRECEDING)
ORDER BY event;

COMMENT ON TABLE sdc_events IS 'One row per detection of silent data corruption, placed on a core of a die.';
COMMENT ON COLUMN sdc_events.event IS 'Its number in this database, in order of time.';
COMMENT ON COLUMN sdc_events.timestamp IS 'When it was detected, in UTC.';
COMMENT ON COLUMN sdc_events.node_id IS 'The node that reported it, as text.';
COMMENT ON COLUMN sdc_events.node IS 'The same node in the telemetry. NULL if that has none of this name.';
COMMENT ON COLUMN sdc_events.socket IS 'The socket, as reported.';
COMMENT ON COLUMN sdc_events.core_id IS 'The logical core, as reported.';
COMMENT ON COLUMN sdc_events.die_id IS 'The die that was in that socket then. NULL if not placed.';
COMMENT ON COLUMN sdc_events.core IS 'The physical position on that die. NULL if not placed.';
COMMENT ON COLUMN sdc_events.placement IS 'ok, a caveat, or why it is not placed.';
COMMENT ON COLUMN sdc_events.operation IS 'The computation that failed.';
COMMENT ON COLUMN sdc_events.expected_result IS 'The right word, in hexadecimal.';
COMMENT ON COLUMN sdc_events.actual_result IS 'The word that the core gave.';
COMMENT ON COLUMN sdc_events.flipped_bits IS 'The bits that differ, the lowest being 0.';
COMMENT ON COLUMN sdc_events.flipped_fields IS 'For floating point, their fields: sign, exponent, mantissa.';
COMMENT ON COLUMN sdc_events.signature IS 'The operation and the flipped bits.';
COMMENT ON COLUMN sdc_events.alert_level IS '1 informational, 2 warning, 3 critical, 4 emergency: over the alert window that ends here.';
COMMENT ON COLUMN sdc_events.file IS 'The log that it came from.';
COMMENT ON COLUMN sdc_events.line IS 'Its line there.';
