-- One row a run of a socket's clean days that show the same map.
CREATE OR REPLACE TEMP TABLE stays AS
WITH starts AS (
    SELECT node, socket, day_before, day_after AS first_day, pattern_after AS pattern,
        lead(day_after, 1, 'infinity') OVER (PARTITION BY node, socket ORDER BY day_after) AS next_first_day
    FROM clean_steps
    WHERE pattern_before IS DISTINCT FROM pattern_after
),
counted AS (
    SELECT starts.*, max(day_after) AS last_day, count(*) AS clean_days,
        min(day_after) FILTER (is_steady(day_after)) AS first_steady_day,
        count(*) FILTER (is_steady(day_after)) AS steady_days,
        count(*) FILTER (day_after < $holdout_from::DATE) AS training_days
    FROM starts
    JOIN clean_steps AS steps
        ON steps.node = starts.node AND steps.socket = starts.socket
            AND day_after >= first_day AND day_after < next_first_day
    GROUP BY ALL
)
SELECT row_number() OVER (ORDER BY node, socket, first_day) AS stay, *,
    _harvest_active_cores(pattern) AS cores, _harvest_disabled_slices(pattern, $slice_cores::INTEGER) AS disabled_slices
FROM counted;
