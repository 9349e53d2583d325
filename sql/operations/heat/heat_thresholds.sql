-- One row per node.
-- Reads: heat_periods, inlet_readings
CREATE OR REPLACE TABLE heat_thresholds AS
SELECT
    node, count(*) FILTER (is_training) AS training_readings,
    quantile_cont(degrees, $stress_quantile) FILTER (is_training) AS stress_degrees
FROM inlet_readings JOIN heat_periods USING (window_start)
GROUP BY node
ORDER BY node;

COMMENT ON TABLE heat_thresholds IS 'One row per node: the inlet temperature above which it is stressed.';
COMMENT ON COLUMN heat_thresholds.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN heat_thresholds.training_readings IS 'Its readings in the training period.';
COMMENT ON COLUMN heat_thresholds.stress_degrees IS 'Their stress quantile. NULL without any: the node then counts in no window.';
