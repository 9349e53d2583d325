-- One row per measure of how much a month's stored tables, the list $files, hold.
-- thermal/ follows from the samples and the parameters, and months/ is no data.
-- Reads: nothing
WITH daily AS (
    FROM read_parquet([file FOR file IN $files IF parse_path(file)[-2] = 'daily'], hive_partitioning := false)
),
measures AS (
    SELECT 'days' AS what, count(DISTINCT day) AS count FROM daily
    UNION ALL
    SELECT 'core samples', sum(n) FROM daily
    UNION ALL
    SELECT
        format('values of {} in {}/', path_in_schema, parse_path(file_name)[-2]),
        sum(num_values - coalesce(stats_null_count, 0))
    FROM parquet_metadata($files)
    WHERE parse_path(file_name)[-2] NOT IN ('thermal', 'months')
    GROUP BY ALL
)
SELECT what, count::BIGINT AS count FROM measures ORDER BY what;
