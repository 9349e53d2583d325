-- One row a core and stay of a die in a socket.
CREATE OR REPLACE TABLE drift_cores AS
SELECT
    node, socket, drift_steps.die_id, core, min(timestamp) AS first_step, max(timestamp) AS last_step,
    count(*) AS steps, count(drift_steps.z) AS judged_steps,
    count(*) FILTER (alert = 'soft') AS soft_alerts, count(*) FILTER (alert = 'hard') AS hard_alerts,
    max_by(drift_steps.baseline_degrees, timestamp) FILTER (drift_steps.z IS NOT NULL)
        - min_by(drift_steps.baseline_degrees, timestamp) FILTER (drift_steps.z IS NOT NULL) AS drift_degrees
FROM drift_steps
LEFT JOIN drift_alerts USING (node, socket, core, timestamp)
GROUP BY node, socket, drift_steps.die_id, stay_start, core
ORDER BY node, socket, core, first_step;

COMMENT ON TABLE drift_cores IS 'One row a baseline: a core during one stay of its die in a socket.';
COMMENT ON COLUMN drift_cores.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN drift_cores.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN drift_cores.die_id IS 'The die, as in dies. NULL gathers the steps whose die is unknown, which are not judged.';
COMMENT ON COLUMN drift_cores.core IS 'The position on the die.';
COMMENT ON COLUMN drift_cores.first_step IS 'When the baseline began, in UTC.';
COMMENT ON COLUMN drift_cores.last_step IS 'Its last step.';
COMMENT ON COLUMN drift_cores.steps IS 'Steps with a reading.';
COMMENT ON COLUMN drift_cores.judged_steps IS 'Those after the warm-up.';
COMMENT ON COLUMN drift_cores.soft_alerts IS 'Its soft alerts.';
COMMENT ON COLUMN drift_cores.hard_alerts IS 'Its hard alerts.';
COMMENT ON COLUMN drift_cores.drift_degrees IS 'How far the baseline itself moved. It shows a creep too slow to alert.';
