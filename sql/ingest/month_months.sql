-- One row: what became of the month. It is written last.
CREATE OR REPLACE TEMP TABLE month_months AS
SELECT
    $month AS year_month,
    CASE complete WHEN true THEN 'complete' WHEN false THEN 'incomplete' ELSE 'skipped' END AS status,
    CASE WHEN complete IS NOT true THEN
        coalesce(core_fault, other_fault, 'A scan found a damaged page, or a metric without a day that the others have')
    END AS reason,
    first_day, last_day, samples,
    1 AS format_version
FROM month_faults, (
    SELECT bool_and(complete) AS complete, min(day) AS first_day, max(day) AS last_day, coalesce(sum(n), 0)::BIGINT AS samples
    FROM month_daily
);

SET VARIABLE folder = 'months';
.read ingest/write_table.sql
