WITH _harvest_found AS NOT MATERIALIZED (
    FROM _harvest_sensor_cells(source, {
        'source': source::VARCHAR, 'pattern': pattern::VARCHAR, 'node': node_column::VARCHAR,
        'time': timestamp_column::VARCHAR, 'sensor': sensor_column::VARCHAR, 'value': value_column::VARCHAR
    })
)
SELECT node, socket, core, make_timestamptz(micros) AS timestamp, CASE WHEN isfinite(cell.value) THEN cell.value END AS value
FROM _harvest_found AS cell
WHERE CASE
    WHEN node IS NOT NULL AND micros IS NOT NULL THEN keep_silent::BOOLEAN OR isfinite(cell.value)
    WHEN isfinite(cell.value) THEN error(
        'harvest_readings: ' || source::VARCHAR || ' has a reading without a node or a time; fill in or delete that row'
    )
END
UNION ALL
-- Gives no row. Sensor names that nothing matches would otherwise pass for a fleet without readings.
SELECT NULL, NULL, NULL, NULL, NULL
FROM (FROM _harvest_found LIMIT 1)
HAVING CASE WHEN count(*) = 0 THEN error(
    'harvest_readings: ' || source::VARCHAR || ' has no row of a core''s sensor, such as p0_core3_temp; '
    || 'give pattern for other sensor names. Without a sensor for each core, telemetry holds no map'
) END
