-- One row a node and day, which is both the step and the window.
.read inputs/input_files.sql
.read inputs/node_days.sql
SET VARIABLE window_length = INTERVAL 1 DAY;

SET VARIABLE checked = CASE WHEN coalesce($heat_daily_column, '') NOT IN ('ambient_mean', 'ambient_max') THEN
    error('harvest operations heat: heat_daily_column must be ambient_mean or ambient_max')
END;

CREATE OR REPLACE TEMP TABLE inlet_readings AS
SELECT
    node, day::TIMESTAMP AS window_start,
    if($heat_daily_column = 'ambient_max', ambient_max, ambient_mean) AS degrees, false AS interpolated
FROM node_days
WHERE isfinite(degrees) AND is_wanted(node, day);
