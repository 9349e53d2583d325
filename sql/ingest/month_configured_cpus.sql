-- One row per day: the CPUs that the scheduler was configured with.
-- Partitions overlap, so as in the study, those with the same total are taken to be the same nodes.
-- Reads: month_daily

-- As a constant, so that nothing is scanned for a month without counts.
SET VARIABLE month_to_total = (SELECT $month FROM month_daily LIMIT 1);

CREATE OR REPLACE TEMP TABLE month_configured_cpus AS
WITH totals AS (
    SELECT make_timestamp(epoch_us(timestamp))::DATE AS day, "partition", value::DOUBLE AS cpus, count(*) AS n
    FROM harvest_read($data, $scheduler_metric, months := $month, columns := 'partition', on_missing := 'skip')
    WHERE year_month = $month_to_total AND isfinite(cpus) AND day IS NOT NULL
    GROUP BY ALL
),
commonest AS (
    SELECT day, "partition", max_by(cpus, (n, cpus)) AS cpus FROM totals GROUP BY ALL
)
SELECT day, sum(DISTINCT cpus)::BIGINT AS cpus
FROM commonest
GROUP BY day
ORDER BY day;

COPY month_configured_cpus TO (month_file('configured_cpus/configured_cpus')) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
