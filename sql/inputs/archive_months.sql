-- One row per month of the raw archive, skipped ones included. Empty if the input was not an archive.
-- Reads: nothing
CREATE OR REPLACE TABLE archive_months AS
SELECT year_month::VARCHAR AS year_month, status::VARCHAR AS status, reason::VARCHAR AS reason,
    first_day::DATE AS first_day, last_day::DATE AS last_day, samples::BIGINT AS samples
FROM (
    FROM stored('months')
    UNION ALL BY NAME
    SELECT NULL AS year_month, NULL AS status, NULL AS reason, NULL AS first_day, NULL AS last_day, NULL AS samples WHERE false
)
ORDER BY year_month;

COMMENT ON TABLE archive_months IS 'One row per month of the raw archive, skipped ones included. Empty if the input was not a raw archive.';
COMMENT ON COLUMN archive_months.year_month IS 'The month, as the archive labels it.';
COMMENT ON COLUMN archive_months.status IS 'complete; incomplete, but allowed in; or skipped, so that no other table has it.';
COMMENT ON COLUMN archive_months.reason IS 'What is missing or damaged, unless the month is complete.';
COMMENT ON COLUMN archive_months.first_day IS 'The first UTC day with a core temperature.';
COMMENT ON COLUMN archive_months.last_day IS 'The last UTC day with a core temperature.';
COMMENT ON COLUMN archive_months.samples IS 'Core temperatures counted.';
