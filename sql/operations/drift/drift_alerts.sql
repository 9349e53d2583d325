-- One row per core and day with an alert.
-- Reads: drift_days
CREATE OR REPLACE TABLE drift_alerts AS
SELECT
    node, socket, die_id, core, day::TIMESTAMP AS timestamp, offset_degrees, baseline_degrees,
    (offset_degrees - baseline_degrees) / greatest(baseline_sd, $drift_min_sd) AS z, alert
FROM drift_days
WHERE alert IS NOT NULL
ORDER BY node, socket, core, timestamp;

COMMENT ON TABLE drift_alerts IS 'One row per core and day on which its temperature stayed away from its own baseline.';
COMMENT ON COLUMN drift_alerts.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN drift_alerts.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN drift_alerts.die_id IS 'The die, as in dies.';
COMMENT ON COLUMN drift_alerts.core IS 'The position on the die.';
COMMENT ON COLUMN drift_alerts.timestamp IS 'The start of the UTC day.';
COMMENT ON COLUMN drift_alerts.offset_degrees IS
    'The core''s temperature less its socket''s median: the day''s low quantile if it is too hot, the high one if too cold.';
COMMENT ON COLUMN drift_alerts.baseline_degrees IS 'The median of the low quantiles of its earlier days.';
COMMENT ON COLUMN drift_alerts.z IS 'The difference, in standard deviations of those days. Above 0 is hotter. It decides no alert.';
COMMENT ON COLUMN drift_alerts.alert IS 'soft, or hard once it has lasted for drift_soft_alerts days in a row.';
