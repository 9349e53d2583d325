-- One row a node and pair of successive clean days: whether it booted after the first and by the second.
-- Either rule gives NULL where the record cannot tell.
CREATE OR REPLACE TEMP TABLE reboot_intervals AS
WITH intervals AS (
    SELECT node, day_before, day_after, epoch(day_before + 1) AS opens,
        count(*) FILTER (pattern_before <> pattern_after) AS changed, count(*) - changed AS unchanged
    FROM clean_steps
    WHERE day_before IS NOT NULL
    GROUP BY node, day_before, day_after
),
window_days AS (
    SELECT node, day_before, day_after, opens, day_after - unnest(range(day_after - day_before))::INTEGER AS day
    FROM intervals
),
boots AS (
    SELECT DISTINCT node, DATE '1970-01-01' + TRY_CAST(floor(boot / 86400) AS INTEGER) AS day, true AS booted
    FROM (SELECT node, unnest([boot_min, boot_max]) AS boot FROM boot_days)
),
windows AS (
    SELECT node, day_before, day_after, bool_or(flagged) AS by_flag, bool_or(booted) AS booted,
        bool_or(day = day_after AND boot_n >= $boot_samples AND boot_max < opens) AS stayed_up
    FROM window_days LEFT JOIN boot_days USING (node, day) LEFT JOIN boots USING (node, day)
    GROUP BY node, day_before, day_after
)
SELECT intervals.node, day_before, day_after, changed, unchanged, by_flag,
    CASE WHEN booted THEN true WHEN stayed_up OR later.boot_min < opens THEN false END AS by_epoch
FROM intervals
JOIN windows USING (node, day_before, day_after)
ASOF LEFT JOIN boot_days AS later ON later.node = intervals.node AND later.day > day_after;
