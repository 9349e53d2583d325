-- One row per node and step. Short gaps are interpolated, within a window only: a forecast must not
-- learn from a reading of the window that it predicts.
-- Reads: nothing
.read operations/common/data_files.sql

CREATE OR REPLACE TABLE work.inlet_readings AS
WITH means AS (
    SELECT node, time_bucket($heat_step, timestamp) AS step, round(avg(value), 6) AS degrees
    FROM archive_samples('ambient')
    WHERE isfinite(value)
    GROUP BY ALL
),
spans AS (
    SELECT
        *, time_bucket($heat_window, step) AS window_start, window_start + $heat_window AS window_end,
        lead(step) OVER onward AS next_step, lead(degrees) OVER onward AS next_degrees
    FROM means
    WINDOW onward AS (PARTITION BY node, time_bucket($heat_window, step) ORDER BY step)
),
gaps AS (
    SELECT *, unnest(range(step + $heat_step, next_step, $heat_step)) AS missing_step
    FROM spans
    WHERE next_step <= step + $heat_step + $heat_max_gap
)
SELECT node, window_start, window_end, degrees, false AS interpolated FROM spans
UNION ALL
SELECT node, window_start, window_end, degrees + (next_degrees - degrees) * epoch(missing_step - step) / epoch(next_step - step), true
FROM gaps;
