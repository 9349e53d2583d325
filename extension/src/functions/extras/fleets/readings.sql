WITH _harvest_rows AS NOT MATERIALIZED (
    FROM _harvest_sensor_rows(source, _harvest_column_options(source, pattern, node_column, timestamp_column, sensor_column, value_column))
),
_harvest_cells AS (
    SELECT node, micros, unnest(numbers) AS number, unnest(readings) AS reading FROM _harvest_rows
)
SELECT node, _harvest_socket_of(number) AS socket, _harvest_core_of(number) AS core, make_timestamptz(micros) AS timestamp,
    CASE WHEN isfinite(reading) THEN reading END AS value
FROM _harvest_cells
WHERE keep_silent::BOOLEAN OR isfinite(reading)
UNION ALL
SELECT NULL, NULL, NULL, NULL, NULL FROM (FROM _harvest_rows LIMIT 1) HAVING _harvest_require_sensors(source, count(*))
