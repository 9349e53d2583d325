-- One row per node, fold, tested step and sensor. Both parts of `surprise` are on the scale of a squared z-score:
-- -2 ln of how often the sensor was as present, or as missing, in training; and the mean of its three capped squares.
-- Reads: folds, sensor_norms, sensor_views

-- The floor lets a sensor that was constant in training be surprising, without dividing by zero.
CREATE OR REPLACE TEMP MACRO capped_square(value, mean, sd) AS
CASE WHEN value - mean IS NOT NULL THEN
    least(abs(value - mean) / greatest(sd, 1e-3 * abs(mean), 1e-6), getvariable('anomaly_max_z')) ** 2
END;

CREATE OR REPLACE VIEW work.sensor_surprises AS
WITH parts AS (
    SELECT
        node, fold, timestamp, sensor, level, readings,
        -2 * ln((CASE WHEN level IS NULL THEN steps - readings ELSE readings END + 0.5) / (steps + 1)) AS of_presence,
        capped_square(level, level_mean, level_sd) AS of_level,
        capped_square(sustained, sustained_mean, sustained_sd) AS of_sustained,
        capped_square(movement, movement_mean, movement_sd) AS of_movement,
        ((level - level_mean) / nullif(level_sd, 0)) ** 2 AS squared_z
    FROM sensor_views
    JOIN folds USING (node)
    JOIN sensor_norms USING (node, fold, sensor)
    WHERE timestamp BETWEEN first AND last
)
SELECT
    node, fold, timestamp, sensor, level IS NULL AS missing, squared_z,
    of_presence + (coalesce(of_level, 0) + coalesce(of_sustained, 0) + coalesce(of_movement, 0)) / 3 AS surprise
FROM parts
-- A sensor that first appears later is no part of this step's score.
WHERE readings > 0 OR level IS NOT NULL;
