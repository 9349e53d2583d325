-- One row per node and day: its boot times in Unix seconds, and its load, power and inlet temperature.
-- Reads: nothing
CREATE OR REPLACE VIEW work.node_days AS
WITH parts AS NOT MATERIALIZED (
    SELECT as_node(node) AS node, utc_day(day) AS day, COLUMNS('_(mean|min|max|n|ndistinct)$')::DOUBLE
    FROM (
        FROM stored('cov_all')
        UNION ALL BY NAME
        SELECT NULL AS day,
            NULL AS boot_min, NULL AS boot_max, NULL AS boot_ndistinct, NULL AS boot_n,
            NULL AS ambient_mean, NULL AS ambient_max, NULL AS ambient_n,
            NULL AS total_power_mean, NULL AS total_power_max, NULL AS total_power_n,
            NULL AS cpu_speed_mean, NULL AS cpu_speed_max, NULL AS cpu_speed_n,
            NULL AS cpu_user_mean, NULL AS cpu_user_max, NULL AS cpu_user_n,
            NULL AS load_one_mean, NULL AS load_one_max, NULL AS load_one_n
        WHERE false
    )
)
FROM parts WHERE NOT is_shared(day)
UNION ALL BY NAME
SELECT node, day, min(COLUMNS('^(.*_min)$')) AS '\1', max(COLUMNS('^(.*_max)$')) AS '\1', sum(COLUMNS('^(.*_n)$')) AS '\1',
    -- One part may end in the boot with which the other begins.
    sum(boot_ndistinct) - (count(boot_min) > 1 AND max(boot_min) = min(boot_max))::INTEGER AS boot_ndistinct,
    pooled_mean(ambient_mean, ambient_n) AS ambient_mean,
    pooled_mean(total_power_mean, total_power_n) AS total_power_mean,
    pooled_mean(cpu_speed_mean, cpu_speed_n) AS cpu_speed_mean,
    pooled_mean(cpu_user_mean, cpu_user_n) AS cpu_user_mean,
    pooled_mean(load_one_mean, load_one_n) AS load_one_mean
FROM parts
WHERE is_shared(day)
GROUP BY node, day;
