-- The first window of the test period.
SET VARIABLE test_start = (
    SELECT list(window_start ORDER BY window_start)[1 + floor(count(*) * $train_share)::BIGINT]
    FROM (SELECT DISTINCT window_start FROM inlet_readings)
);

-- One row a node.
CREATE OR REPLACE TABLE heat_thresholds AS
SELECT
    node,
    count(*) FILTER (window_start < $test_start) AS training_readings,
    quantile_cont(degrees, $stress_quantile) FILTER (window_start < $test_start) AS stress_degrees
FROM inlet_readings
GROUP BY node
ORDER BY node;

COMMENT ON TABLE heat_thresholds IS 'One row a node: the inlet temperature above which it is stressed.';
COMMENT ON COLUMN heat_thresholds.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN heat_thresholds.training_readings IS 'Its readings in the training period.';
COMMENT ON COLUMN heat_thresholds.stress_degrees IS 'Their stress quantile. NULL without any: the node then counts in no window.';
