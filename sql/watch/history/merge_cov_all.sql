-- One row per node and day: the range of its boot times, and of each other metric the mean that rests on the most samples.
-- Reads: month_parts
CREATE OR REPLACE TEMP MACRO fullest(mean, n) AS max((coalesce(n, 0), mean)) FILTER (mean IS NOT NULL)[2];

COPY (
    SELECT node, day, min(COLUMNS('^(.*_min)$')) AS '\1', max(COLUMNS('^(.*_(?:max|n))$')) AS '\1',
        -- Two parts of a day may each show one boot, and not the same.
        greatest(max(boot_ndistinct), CASE WHEN min(boot_min) < max(boot_max) THEN 2 END) AS boot_ndistinct,
        fullest(ambient_mean, ambient_n) AS ambient_mean,
        fullest(total_power_mean, total_power_n) AS total_power_mean,
        fullest(cpu_speed_mean, cpu_speed_n) AS cpu_speed_mean,
        fullest(cpu_user_mean, cpu_user_n) AS cpu_user_mean,
        fullest(load_one_mean, load_one_n) AS load_one_mean
    FROM month_parts
    GROUP BY node, day
    ORDER BY node, day
) TO ($merged) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
