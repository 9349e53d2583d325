-- One row: what became of the month. It is written last.
-- Reads: month_daily, month_faults

SET VARIABLE adjacent_months = [
    right(strftime(month_start($month) + to_months(step), '%Y-%m'), length($month)) FOR step IN [-1, 1]
];

-- The neighbours whose samples of a shared day are in this month's counts.
SET VARIABLE counted_with = (
    SELECT coalesce(list(year_month ORDER BY year_month), [])
    FROM harvest_inventory($data, sockets := $sockets, cores := $cores, unobserved := $unobserved)
    WHERE year_month IN ($adjacent_months[1], $adjacent_months[2]) AND (complete OR lower($on_incomplete) = 'allow')
        AND coalesce(first_day <= (SELECT max(day) FROM month_daily) AND last_day >= (SELECT min(day) FROM month_daily), true)
);

CREATE OR REPLACE TEMP TABLE month_months AS
SELECT
    $month AS year_month,
    CASE complete WHEN true THEN 'complete' WHEN false THEN 'incomplete' ELSE 'skipped' END AS status,
    CASE WHEN complete IS NOT true THEN
        coalesce(core_fault, other_fault, 'A scan found a damaged page, or a metric without a day that the others have')
    END AS reason,
    first_day, last_day, samples,
    1 AS format_version,
    $counted_with AS counted_with
FROM month_faults, (
    SELECT bool_and(complete) AS complete, min(day) AS first_day, max(day) AS last_day,
        -- A shared day's samples go to the month in which it falls.
        coalesce(sum(n) FILTER (NOT list_contains($counted_with, right(strftime(day, '%Y-%m'), length($month)))), 0)::BIGINT AS samples
    FROM month_daily
);

COPY month_months TO (month_file('months/months')) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
