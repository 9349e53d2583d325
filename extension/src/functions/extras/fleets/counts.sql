WITH _harvest_nodes AS MATERIALIZED (
    SELECT node, _harvest_node_days(micros, numbers, fields, _harvest_host_settings(true)) AS days
    FROM _harvest_sensor_rows(source, {options})
    GROUP BY node
),
_harvest_days AS MATERIALIZED (
    SELECT node, unnest(days, recursive := true) FROM _harvest_nodes
),
_harvest_sockets AS (
    SELECT socket, [place::INTEGER FOR place IN positions IF NOT list_contains(recorded, place)] AS unrecorded
    FROM (
        SELECT socket, list(DISTINCT core) AS recorded, range(CASE
            WHEN cores::DOUBLE BETWEEN 1 AND {cores} AND cores::DOUBLE % 1 = 0 THEN cores::DOUBLE::INTEGER
            ELSE error('harvest_counts: cores must be a whole number from 1 to {cores}')
        END) AS positions
        FROM _harvest_days
        GROUP BY socket
    )
)
SELECT node, socket, core, day, n, CASE WHEN omits_silent::BOOLEAN THEN [] ELSE unrecorded END AS unobserved
FROM _harvest_days AS days JOIN _harvest_sockets AS sockets USING (socket)
WHERE n > 0
UNION ALL
SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM _harvest_nodes HAVING {no_sensors}
ORDER BY node, socket, core, day
