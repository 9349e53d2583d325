-- One row per node, fold and tested step. Rounding hides the order in which threads add.
-- Reads: node_steps, sensor_surprises
CREATE OR REPLACE TABLE anomaly_scores AS
WITH scores AS (
    SELECT
        node, fold, timestamp,
        round(avg(surprise), 6) AS score,
        round(coalesce(avg(squared_z), 0), 6) AS baseline,
        count(*)::INTEGER AS sensors,
        count_if(missing)::INTEGER AS missing_sensors,
        min({rank: -round(surprise, 6), sensor: sensor, missing: missing}, $anomaly_drivers) AS top
    FROM sensor_surprises
    GROUP BY node, fold, timestamp
)
SELECT
    scores.* EXCLUDE (top),
    array_to_string([driver.sensor || if(driver.missing, ' (missing)', '') FOR driver IN top], ', ') AS drivers,
    anomalous
FROM scores
JOIN node_steps USING (node, timestamp)
ORDER BY node, fold, timestamp;

COMMENT ON TABLE anomaly_scores IS 'One row per node, fold and step: how unusual the node is, by a model that never saw this step.';
COMMENT ON COLUMN anomaly_scores.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN anomaly_scores.fold IS '0 for the split, which trains on the past alone; from 1 on, the contiguous folds.';
COMMENT ON COLUMN anomaly_scores.timestamp IS 'The start of the step, in UTC.';
COMMENT ON COLUMN anomaly_scores.score IS 'The mean surprise of the node''s sensors. About 1 is usual.';
COMMENT ON COLUMN anomaly_scores.baseline IS 'The mean squared z-score of the readings; 0 if there is none.';
COMMENT ON COLUMN anomaly_scores.sensors IS 'The sensors in the score, missing ones included.';
COMMENT ON COLUMN anomaly_scores.missing_sensors IS 'Sensors that reported in training and not in this step.';
COMMENT ON COLUMN anomaly_scores.drivers IS 'The sensors that add most to the score, largest first.';
COMMENT ON COLUMN anomaly_scores.anomalous IS 'Whether the label is above 0. NULL without a label. It serves evaluation alone.';
