-- One row a node and day: its boot times in Unix seconds, and its load, power and inlet temperature.
CREATE OR REPLACE TEMP VIEW node_days AS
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
);
