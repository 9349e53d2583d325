-- One row per node, step and sensor that the node ever has. `level` is NULL where the reading is missing.
-- A node in trouble is seldom extreme at any moment: it stays idle, or hot, or still, for hours.
-- So a sensor is also seen through its recent mean, and through how much it has been moving.
-- Reads: node_steps, sensor_means
CREATE OR REPLACE TABLE work.sensor_views AS
WITH changes AS (
    SELECT
        node, sensor, timestamp, mean AS level,
        abs(mean - lag(mean) OVER (PARTITION BY node, sensor ORDER BY timestamp)) AS change
    FROM node_steps
    JOIN (SELECT DISTINCT node, sensor FROM sensor_means) USING (node)
    LEFT JOIN sensor_means USING (node, timestamp, sensor)
)
SELECT node, sensor, timestamp, level, avg(level) OVER recent AS sustained, sqrt(avg(change) OVER recent) AS movement
FROM changes
WINDOW recent AS (PARTITION BY node, sensor ORDER BY timestamp RANGE $anomaly_memory PRECEDING);
