-- One row per node and day, which is both the step and the window.
-- Reads: node_days
.read inputs/input_files.sql
.read inputs/node_days.sql

CREATE OR REPLACE TABLE work.inlet_readings AS
SELECT
    node, day::TIMESTAMP AS window_start, window_start + INTERVAL 1 DAY AS window_end,
    if($heat_daily_column = 'ambient_max', ambient_max, ambient_mean) AS degrees, false AS interpolated
FROM node_days
WHERE isfinite(degrees) AND is_wanted(node, day);
