-- One row a node and day, which is both the step and the window.
.read inputs/input_files.sql
.read inputs/node_days.sql
SET VARIABLE window_length = INTERVAL 1 DAY;

CREATE OR REPLACE TEMP TABLE inlet_readings AS
SELECT
    node, day::TIMESTAMP AS window_start,
    CASE $heat_daily_column
        WHEN 'ambient_mean' THEN ambient_mean
        WHEN 'ambient_max' THEN ambient_max
        ELSE error('harvest operations heat: heat_daily_column must be ambient_mean or ambient_max')
    END AS degrees,
    false AS interpolated
FROM node_days
WHERE isfinite(degrees) AND is_wanted(node, day);
