-- One row per UTC day that two adjacent months of an archive both hold, as when its months follow local time.
-- The views in this folder merge the two parts of such a day. `is_whole` says that one part already counts the
-- samples of both, so that they must not be added.
-- Reads: nothing
CREATE OR REPLACE TABLE work.shared_days AS
WITH months AS (
    SELECT year_month::VARCHAR AS year_month, first_day::DATE AS first_day, last_day::DATE AS last_day,
        coalesce(counted_with::VARCHAR[], []) AS counted_with
    FROM (
        FROM stored('months')
        UNION ALL BY NAME
        SELECT NULL AS year_month, NULL AS first_day, NULL AS last_day, NULL AS counted_with WHERE false
    )
    WHERE first_day IS NOT NULL
),
overlap AS (
    SELECT unnest(generate_series(greatest(a.first_day, b.first_day), least(a.last_day, b.last_day), INTERVAL 1 DAY))::DATE AS day,
        list_contains(a.counted_with, b.year_month) OR list_contains(b.counted_with, a.year_month) AS is_whole
    FROM months AS a JOIN months AS b ON month_start(b.year_month) = month_start(a.year_month) + INTERVAL 1 MONTH
)
SELECT day, bool_or(is_whole) AS is_whole FROM overlap GROUP BY day;

-- As a constant, so that a record without such days is scanned once, and without a test.
SET VARIABLE shared_days = (SELECT list(day) FROM shared_days);
