-- The rows of _harvest_source, with the node to assume if they name none, less what monitoring tools mark as no reading.
WITH _harvest_tagged AS NOT MATERIALIZED (
    -- What Telegraf, InfluxDB, Prometheus and Grafana say about a value. Without such columns these are
    -- constants, and the planner drops all that follows.
    SELECT
        *,
        COLUMNS(_harvest_reading_columns(*, 'field', NULL))::VARCHAR AS _harvest_tag_field,
        COLUMNS(_harvest_reading_columns(*, 'measurement', NULL))::VARCHAR AS _harvest_tag_measurement,
        COLUMNS(_harvest_reading_columns(*, 'status', NULL))::VARCHAR AS _harvest_tag_status,
        COLUMNS(_harvest_reading_columns(*, 'unit', NULL))::VARCHAR AS _harvest_tag_unit,
        alias(COLUMNS(_harvest_reading_columns(*, 'unit', NULL))) <> '_harvest_nothing' AS _harvest_tag_has_units,
        COLUMNS(_harvest_reading_columns(*, 'series', NULL))::VARCHAR AS _harvest_tag_series,
        TRY_CAST(COLUMNS(_harvest_reading_columns(*, 'value', NULL)) AS DOUBLE) = 0 AS _harvest_tag_is_zero
    FROM (SELECT *, NULL::VARCHAR AS _harvest_nothing FROM _harvest_source)
)
SELECT
    COLUMNS(lambda name: lower(name) NOT IN ('value', '_value', '_harvest_nothing') AND NOT prefix(name, '_harvest_tag_')),
    -- Telegraf writes 0 for a sensor that has no reading, with a status that says so and no unit.
    CASE WHEN (
        _harvest_tag_status = 'ns'
        OR _harvest_tag_is_zero AND coalesce(_harvest_tag_unit, '') = '' AND coalesce(_harvest_tag_status, '') NOT IN ('ok', '1')
            AND CASE WHEN _harvest_tag_has_units THEN true ELSE _harvest_tag_status = '0' OR _harvest_tag_measurement = 'ipmi_sensor' END
    ) IS NOT true THEN COLUMNS(lambda name: lower(name) IN ('value', '_value', '_harvest_nothing')) END,
    CASE
        WHEN _harvest_tag_series IS NULL THEN _harvest_tag_node
        ELSE coalesce(_harvest_series(_harvest_tag_series).node, _harvest_tag_node)
    END AS _harvest_node,
    _harvest_series(_harvest_tag_series).sensor AS _harvest_series_sensor
FROM _harvest_tagged
-- A sensor's status and thresholds are fields beside its temperature. A field with a number is itself a sensor.
WHERE _harvest_tag_field IS NULL AND _harvest_tag_series IS NULL OR regexp_matches(
    coalesce(_harvest_tag_field, _harvest_series(_harvest_tag_series).metric),
    '(?i)^(\D*_)?(status|state|threshold|lower|upper|crit|critical|alarm|min|max)(_\D*)?$'
) IS NOT true
