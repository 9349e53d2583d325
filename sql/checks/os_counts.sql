-- One row per row of os_days, with the logical CPUs that the node's OS should have shown.
-- That is the usual number, except on the few nodes that ever hold a die with more or fewer cores than most.
-- The table unusual_nodes has one row per such node and period.
-- Reads: os_days, socket_days, usual_shape
CREATE OR REPLACE TABLE work.unusual_nodes AS
WITH steps AS (
    SELECT node, if(row_number() OVER history = 1, DATE '-infinity', day) AS since,
        expected_cores - lag(expected_cores, 1, (SELECT cores FROM usual_shape)) OVER history AS gained
    FROM socket_days SEMI JOIN (FROM socket_days WHERE expected_cores <> (SELECT cores FROM usual_shape)) USING (node, socket)
    WINDOW history AS (PARTITION BY node, socket ORDER BY day)
)
SELECT node, since, lead(since, 1, 'infinity') OVER history AS until,
    ((SELECT cpus FROM usual_shape) + $threads_per_core * sum(sum(gained)) OVER history)::INTEGER AS expected_cpus
FROM steps
WHERE gained <> 0
GROUP BY node, since
WINDOW history AS (PARTITION BY node ORDER BY since);

CREATE OR REPLACE VIEW work.os_counts AS
SELECT os_days.*, coalesce(expected_cpus, (SELECT cpus FROM usual_shape)) AS expected_cpus
FROM os_days LEFT JOIN unusual_nodes ON unusual_nodes.node = os_days.node AND day >= since AND day < until;
