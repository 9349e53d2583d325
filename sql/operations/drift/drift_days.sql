-- One row per core and day, judged against the core's earlier days. Each stay of a die in a socket starts afresh.
-- Reads: core_days
CREATE OR REPLACE TABLE work.drift_days AS
WITH baselines AS (
    SELECT
        *, median(low) OVER earlier AS baseline_degrees, stddev_pop(low) OVER earlier AS baseline_sd,
        die_id IS NOT NULL AND count(*) OVER earlier >= $drift_warm_up_days AS is_judged
    FROM core_days
    WINDOW earlier AS (PARTITION BY node, socket, core, stay_start ORDER BY day ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
),
directions AS (
    SELECT
        *,
        CASE
            WHEN is_judged AND round(low - baseline_degrees, 6) > $drift_min_degrees THEN 1
            WHEN is_judged AND round(baseline_degrees - high, 6) > $drift_min_degrees THEN -1
            ELSE 0
        END AS direction
    FROM baselines
)
SELECT
    *, if(direction < 0, high, low) AS offset_degrees,
    CASE WHEN abs(sum(direction) OVER last_days) = $drift_soft_alerts THEN 'hard' WHEN direction <> 0 THEN 'soft' END AS alert
FROM directions
WINDOW last_days AS (PARTITION BY node, socket, core, stay_start ORDER BY day ROWS $drift_soft_alerts - 1 PRECEDING);
