WITH _harvest_rows AS NOT MATERIALIZED (
    FROM _harvest_sensor_rows(source, {options})
),
_harvest_cells AS (
    SELECT node, micros, unnest(numbers) AS number, unnest(readings) AS reading FROM _harvest_rows
)
SELECT node, number // {cores} AS socket, number % {cores} AS core, make_timestamptz(micros) AS timestamp,
    CASE WHEN isfinite(reading) THEN reading END AS value
FROM _harvest_cells
WHERE keep_silent::BOOLEAN OR isfinite(reading)
UNION ALL
SELECT NULL, NULL, NULL, NULL, NULL FROM (FROM _harvest_rows LIMIT 1) HAVING {no_sensors}
