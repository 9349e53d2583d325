-- One row per node, fold and sensor: what is usual in training. No label is read.
-- Reads: folds, sensor_views
CREATE OR REPLACE TABLE work.sensor_norms AS
SELECT
    node, fold, sensor, count(*) AS steps, count(level) AS readings,
    avg(level) AS level_mean, stddev_pop(level) AS level_sd,
    avg(sustained) AS sustained_mean, stddev_pop(sustained) AS sustained_sd,
    avg(movement) AS movement_mean, stddev_pop(movement) AS movement_sd
FROM sensor_views
JOIN folds USING (node)
WHERE timestamp NOT BETWEEN first AND last + $anomaly_memory
GROUP BY node, fold, sensor;
