-- One row per socket-day with too few cores, and its likely cause. The OS counts a whole node's CPUs, so it
-- confirms a loss only if all the node's sockets are fully sampled and the numbers add up.
-- Reads: irregular_days, reporting_sockets, socket_days
CREATE OR REPLACE TABLE work.short_days AS
WITH days AS (
    FROM irregular_days WHERE n_cores < expected_cores
),
-- Per node and day: its silent cores, and the sockets that are sampled well enough to count them.
node_views AS (
    SELECT node, day, sum(len(missing_cores)) AS silent,
        count(*) FILTER (clean OR reason = 'too few cores' AND missing_cores IS NOT NULL AND min_n > threshold_n) AS in_view
    FROM socket_days SEMI JOIN days USING (node, day)
    GROUP BY node, day
),
node_sizes AS (
    SELECT node, count(*) AS sockets FROM reporting_sockets GROUP BY node
),
-- A sensor that was silent while the OS had all its CPUs cannot explain CPUs that go missing the next day.
after_dropouts AS (
    SELECT node, socket, day + 1 AS day, true AS follows_dropout FROM days WHERE os_cpus >= expected_cpus
)
SELECT node, socket, day, os_cpus, expected_cpus, cause = 'reconfiguration' AS is_another_die,
    coalesce(missing_cores, CASE WHEN NOT is_another_die THEN silent_cores END) AS cores,
    CASE
        WHEN os_cpus >= expected_cpus THEN 'sensor dropout'
        WHEN expected_cpus - os_cpus = silent * $threads_per_core AND in_view = sockets AND follows_dropout IS NULL
            THEN 'core loss'
        WHEN os_cpus IS NOT NULL OR max_n > threshold_n THEN 'suspected core loss'
        ELSE 'silent core'
    END AS kind
FROM days
JOIN (SELECT node, socket, day, max_n, threshold_n, missing_cores FROM socket_days) USING (node, socket, day)
JOIN node_views USING (node, day)
JOIN node_sizes USING (node)
LEFT JOIN after_dropouts USING (node, socket, day);
