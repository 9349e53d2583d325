-- The demo fleet's telemetry, in the archive's columns.
-- Reads: planted_days, planted_faults

-- One row per node and sample time. Its load changes every hour.
CREATE OR REPLACE TEMP VIEW node_slots AS
SELECT
    node, day,
    epoch(day)::BIGINT + slot * 86400 // $samples_per_day AS second,
    floor(3 * chance([3, node, second // 3600])) / 2 AS load,
    strftime(day, '%y-%m') AS year_month
FROM (SELECT DISTINCT node, day FROM planted_days), range($samples_per_day) AS slots(slot);

-- Whole numbers: a row per sample of a core's temperature, a socket's power or the OS's CPU count.
-- A core follows its node's load, plus noise of its own, of its slice and of its quad.
CREATE OR REPLACE TEMP VIEW samples AS
WITH live_cores AS (
    SELECT node, socket, day, die, unnest(list_filter(active_cores, lambda core: core IS DISTINCT FROM lost_core)) AS core
    FROM planted_days
),
readings AS (
    SELECT
        year_month, 'ipmi_pub' AS plugin, 'p' || socket || '_core' || core || '_temp' AS metric, node, day, second,
        32 + 20 * load + 3 * chance([4, die, core])
            + 4 * chance([5, die, core, second])
            + 3 * chance([6, die, core // $slice_cores, second])
            + 5 * chance([7, die, core // $quad_cores, second]) AS value
    FROM node_slots JOIN live_cores USING (node, day)
    UNION ALL
    SELECT year_month, 'ipmi_pub', 'p' || socket || '_power', node, day, second, 40 + 120 * load + 10 * chance([8, die, second])
    FROM node_slots JOIN planted_days USING (node, day)
    UNION ALL
    SELECT year_month, 'ipmi_pub', 'total_power', node, day, second, 20 * round(24 + 50 * load + 3 * chance([9, node, second]))
    FROM node_slots
    UNION ALL
    SELECT year_month, 'ganglia_pub', 'cpu_num', node, day, second, cpus
    FROM node_slots JOIN (SELECT node, day, count(*) * $threads_per_core AS cpus FROM live_cores GROUP BY ALL) USING (node, day)
)
SELECT year_month, plugin, metric, to_timestamp(second) AS timestamp, round(value)::INTEGER AS value, node::VARCHAR AS node
FROM readings
ORDER BY day, readings.node, second;

-- Fractional numbers: a row per sample of a node's inlet temperature, load or boot time.
CREATE OR REPLACE TEMP VIEW node_samples AS
WITH readings AS (
    SELECT
        year_month, node_slots.node, second,
        20 + 3 * chance([10, second // 21600]) + chance([11, node_slots.node, second]) AS ambient,
        90 * load + 5 * chance([12, node_slots.node, second]) AS cpu_user,
        100 * load + 9 * chance([13, node_slots.node, second]) AS load_one,
        3800::DOUBLE AS cpu_speed,
        epoch(coalesce(faults.day, $demo_start - 30)) AS boottime
    FROM node_slots
    LEFT JOIN planted_faults AS faults ON faults.node = node_slots.node AND node_slots.day >= faults.day
)
SELECT
    year_month, CASE metric WHEN 'ambient' THEN 'ipmi_pub' ELSE 'ganglia_pub' END AS plugin, metric,
    to_timestamp(second) AS timestamp, value, node::VARCHAR AS node
FROM readings UNPIVOT (value FOR metric IN (ambient, cpu_user, load_one, cpu_speed, boottime));
