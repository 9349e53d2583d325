-- One row per node with an event.
-- Reads: sdc_events
CREATE OR REPLACE TABLE node_alerts AS
SELECT
    node_id, max(alert_level) AS highest_level,
    ['informational', 'warning', 'critical', 'emergency'][highest_level] AS alert,
    first(timestamp ORDER BY alert_level DESC, timestamp) AS reached_at,
    count(*) AS events, count(*) - count(die_id) AS unplaced_events
FROM sdc_events
GROUP BY node_id
ORDER BY highest_level DESC, node_id;

COMMENT ON TABLE node_alerts IS 'One row per node that reported corruption: its highest alert.';
COMMENT ON COLUMN node_alerts.node_id IS 'The node, as text.';
COMMENT ON COLUMN node_alerts.highest_level IS 'From 1 to 4.';
COMMENT ON COLUMN node_alerts.alert IS 'That level''s name.';
COMMENT ON COLUMN node_alerts.reached_at IS 'When it was first reached, in UTC.';
COMMENT ON COLUMN node_alerts.events IS 'All its detections.';
COMMENT ON COLUMN node_alerts.unplaced_events IS 'Those that are in no ledger row. sdc_events.placement says why.';
