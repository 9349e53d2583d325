-- One row a day: the CPUs that the scheduler was configured with.
-- Partitions overlap, so as in the study, those with the same total are taken to be the same nodes.
CREATE OR REPLACE TEMP TABLE month_configured_cpus AS
WITH totals AS (
    SELECT make_timestamp(epoch_us(timestamp))::DATE AS day, "partition", value::DOUBLE AS cpus, count(*) AS n
    FROM harvest_read($data, $scheduler_metric, months := $month, columns := 'partition', on_missing := 'skip')
    WHERE year_month = $admitted AND isfinite(cpus) AND day IS NOT NULL
    GROUP BY ALL
),
commonest AS (
    SELECT day, "partition", max_by(cpus, (n, cpus)) AS cpus FROM totals GROUP BY ALL
)
SELECT day, sum(DISTINCT cpus)::BIGINT AS cpus
FROM commonest
GROUP BY day
ORDER BY day;

SET VARIABLE folder = 'configured_cpus';
.read ingest/write_table.sql
