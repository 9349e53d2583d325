-- At most one row: the days that the dies and incidents cover, and the same with a margin.
WITH days AS (
    SELECT unnest([valid_from, valid_to]) AS day FROM dies
    UNION ALL
    SELECT unnest([first_day, last_day]) FROM incidents
)
SELECT
    min(day) AS first_day, max(day) AS last_day, (1 + (last_day - first_day) // 50)::INTEGER AS margin,
    [first_day - margin, last_day + margin]::VARCHAR[] AS axis
FROM days
HAVING count(day) > 0;
