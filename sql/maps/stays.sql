-- One row per stay: a socket's clean days with the same map, from one change of map to the next.
-- `day_before` is the last clean day of the stay before it, and `next_first_day` the first of the stay after it.
-- Steady days are those from $steady_from on.
-- Reads: clean_runs
CREATE OR REPLACE TABLE work.stays AS
WITH numbered AS (
    SELECT *,
        count(*) FILTER (pattern_before IS DISTINCT FROM pattern) OVER (PARTITION BY node, socket ORDER BY first_day) AS place,
        CASE WHEN is_steady(last_day) THEN greatest(first_day, $steady_from::DATE) END AS first_steady_day
    FROM clean_runs
),
counted AS (
    SELECT node, socket, pattern, first(day_before ORDER BY first_day) AS day_before,
        min(first_day) AS first_day, max(last_day) AS last_day, sum(last_day - first_day + 1)::BIGINT AS clean_days,
        min(first_steady_day) AS first_steady_day, coalesce(sum(last_day - first_steady_day + 1), 0)::BIGINT AS steady_days
    FROM numbered
    GROUP BY node, socket, place, pattern
)
SELECT row_number() OVER (ORDER BY node, socket, first_day) AS stay, *,
    lead(first_day, 1, 'infinity') OVER (PARTITION BY node, socket ORDER BY first_day) AS next_first_day,
    active_cores(pattern) AS cores, disabled_groups(pattern, $slice_cores) AS disabled_slices
FROM counted;
