-- One row per node and step with a label.
-- Reads: node_labels
CREATE OR REPLACE TABLE quarter_hour_labels AS
SELECT node, timestamp, state AS value FROM node_labels ORDER BY node, timestamp;

COMMENT ON TABLE quarter_hour_labels IS 'One row per node and quarter hour that has a Nagios state.';
COMMENT ON COLUMN quarter_hour_labels.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN quarter_hour_labels.timestamp IS 'The start of the quarter hour, in UTC.';
COMMENT ON COLUMN quarter_hour_labels.value IS 'The highest state of the check in that time: 0 is OK.';
