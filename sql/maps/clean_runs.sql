-- One row per socket and run of consecutive clean days with the same map, with the clean day before that run.
-- Later scripts read these few rows where they would otherwise sort every socket-day again.
-- Reads: socket_days
CREATE OR REPLACE TABLE work.clean_runs AS
WITH numbered AS (
    -- Day minus row number is constant within a run of consecutive days.
    SELECT node, socket, day, pattern,
        day - (row_number() OVER (PARTITION BY node, socket, pattern ORDER BY day))::INTEGER AS run
    FROM socket_days
    WHERE clean
),
runs AS (
    SELECT node, socket, pattern, min(day) AS first_day, max(day) AS last_day FROM numbered GROUP BY node, socket, pattern, run
)
SELECT *, lag(last_day) OVER history AS day_before, lag(pattern) OVER history AS pattern_before
FROM runs
WINDOW history AS (PARTITION BY node, socket ORDER BY first_day);
