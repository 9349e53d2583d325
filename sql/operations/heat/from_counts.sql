-- One row per node and day, which is both the step and the window.
-- Reads: node_days
.read inputs/input_files.sql
.read inputs/node_days.sql

SET VARIABLE checked = CASE WHEN coalesce($heat_daily_column, '') NOT IN ('ambient_mean', 'ambient_max') THEN
    error('harvest operations heat: heat_daily_column must be ambient_mean or ambient_max')
END;

CREATE OR REPLACE TABLE work.inlet_readings AS
SELECT
    node, day::TIMESTAMP AS window_start, window_start + INTERVAL 1 DAY AS window_end,
    if($heat_daily_column = 'ambient_max', ambient_max, ambient_mean) AS degrees, false AS interpolated
FROM node_days
WHERE isfinite(degrees) AND is_wanted(node, day);
