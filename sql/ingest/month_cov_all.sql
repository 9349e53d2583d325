-- One row per node and day: its inlet temperature, power, boot times, clock speed and load.
-- Reads: day_summaries
CREATE OR REPLACE TEMP VIEW month_cov_all AS
WITH boots AS (
    SELECT node, day, min(min) AS boot_min, max(max) AS boot_max, count(*) AS boot_ndistinct, sum(n)::BIGINT AS boot_n
    FROM day_summaries
    WHERE metric = 'boottime'
    GROUP BY node, day
),
averages AS (
    FROM (SELECT node, day, metric, mean, max, n FROM day_summaries WHERE list_contains(getvariable('averaged_metrics'), metric))
    PIVOT (
        max(mean) AS mean, max(max) AS max, max(n) AS n
        FOR metric IN ('ambient', 'total_power', 'cpu_speed', 'cpu_user', 'load_one')
    )
)
FROM averages
FULL JOIN boots USING (node, day)
ORDER BY node, day;

COPY month_cov_all TO (month_file('cov_all/cov')) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
