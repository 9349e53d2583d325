-- One row an alert.
CREATE OR REPLACE TABLE drift_alerts AS
SELECT
    node, socket, die_id, core, timestamp, offset_degrees, baseline_degrees, z,
    if(abs(z) > $drift_hard_sd OR count(*) OVER recent >= $drift_soft_alerts, 'hard', 'soft') AS alert
FROM drift_steps
WHERE abs(z) > $drift_soft_sd
WINDOW recent AS (PARTITION BY node, socket, core, stay_start ORDER BY timestamp RANGE $alert_window PRECEDING)
ORDER BY node, socket, core, timestamp;

COMMENT ON TABLE drift_alerts IS 'One row a core and step in which its temperature left its own baseline.';
COMMENT ON COLUMN drift_alerts.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN drift_alerts.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN drift_alerts.die_id IS 'The die, as in dies.';
COMMENT ON COLUMN drift_alerts.core IS 'The position on the die.';
COMMENT ON COLUMN drift_alerts.timestamp IS 'The start of the step, in UTC.';
COMMENT ON COLUMN drift_alerts.offset_degrees IS 'The core''s temperature less its socket''s mean.';
COMMENT ON COLUMN drift_alerts.baseline_degrees IS 'The weighted mean of its earlier offsets.';
COMMENT ON COLUMN drift_alerts.z IS 'The difference, in weighted standard deviations. Above 0 is hotter.';
COMMENT ON COLUMN drift_alerts.alert IS 'soft, or hard if it is far out or follows other alerts.';
