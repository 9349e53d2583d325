-- The counts of a store, which keeps each month of an archive on its own. A day that two months share has a row in
-- each: the whole day if one month was counted with the other's samples, and otherwise a part of it.
WITH _harvest_parts AS NOT MATERIALIZED (
    SELECT node, socket, core, day, n, {complete} AS complete, {unobserved} AS unobserved FROM {daily}
),
_harvest_months AS (
    SELECT year_month::VARCHAR AS month, first_day::DATE AS first_day, last_day::DATE AS last_day,
        coalesce(counted_with::VARCHAR[], []) AS counted_with
    FROM (FROM {months} UNION ALL BY NAME SELECT NULL AS counted_with WHERE false)
),
_harvest_shared AS (
    SELECT day::DATE AS day, bool_or(b.month IN a.counted_with OR a.month IN b.counted_with) AS is_whole
    FROM _harvest_months AS a JOIN _harvest_months AS b ON a.month < b.month,
        generate_series(greatest(a.first_day, b.first_day), least(a.last_day, b.last_day), INTERVAL 1 DAY) AS days(day)
    WHERE a.first_day IS NOT NULL AND b.first_day IS NOT NULL
    GROUP BY ALL
)
FROM _harvest_parts ANTI JOIN _harvest_shared USING (day)
UNION ALL
SELECT node, socket, core, day, if(bool_or(is_whole), max(n), sum(n)::BIGINT), bool_and(complete), max(unobserved)
FROM _harvest_parts JOIN _harvest_shared USING (day)
GROUP BY node, socket, core, day
