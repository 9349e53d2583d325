WITH _harvest_days AS MATERIALIZED (
    SELECT node, socket, core, make_timestamp(epoch_us(reading.timestamp))::DATE AS day, count(reading.value) AS n
    FROM harvest_readings(
        source, pattern, node_column, timestamp_column, sensor_column, value_column, keep_silent := true
    ) AS reading
    GROUP BY ALL
),
_harvest_sockets AS (
    SELECT socket, _harvest_unobserved(list(DISTINCT core), cores::DOUBLE) AS unrecorded FROM _harvest_days GROUP BY socket
)
SELECT node, socket, core, day, n, CASE WHEN omits_silent::BOOLEAN THEN [] ELSE unrecorded END AS unobserved
FROM _harvest_days JOIN _harvest_sockets USING (socket)
WHERE n > 0
ORDER BY node, socket, core, day
