WITH _harvest_nodes AS MATERIALIZED (
    SELECT node, _harvest_node_days(micros, numbers, fields, _harvest_table_host()) AS days
    FROM _harvest_sensor_rows(source, _harvest_column_options(source, pattern, node_column, timestamp_column, sensor_column, value_column))
    GROUP BY node
),
_harvest_days AS MATERIALIZED (
    SELECT node, unnest(days, recursive := true) FROM _harvest_nodes
),
_harvest_sockets AS (
    SELECT socket, _harvest_unobserved(list(DISTINCT core), cores::DOUBLE) AS unrecorded FROM _harvest_days GROUP BY socket
)
SELECT node, socket, core, day, n, CASE WHEN omits_silent::BOOLEAN THEN [] ELSE unrecorded END AS unobserved
FROM _harvest_days JOIN _harvest_sockets USING (socket)
WHERE n > 0
UNION ALL
SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM _harvest_nodes HAVING _harvest_require_sensors(source, count(*))
ORDER BY node, socket, core, day
