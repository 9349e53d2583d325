-- At most one row: the days that the dies and incidents cover.
WITH days AS (
    SELECT unnest([valid_from, valid_to]) AS day FROM dies
    UNION ALL
    SELECT unnest([first_day, last_day]) FROM incidents
)
SELECT min(day)::VARCHAR AS first_day, max(day)::VARCHAR AS last_day FROM days HAVING is_dated(max(day));
