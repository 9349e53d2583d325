-- The source, with the node to assume if it names none. Files may differ in their columns, since some
-- sources have none for a silent sensor.
WITH _harvest_text_files AS NOT MATERIALIZED (
    SELECT *, _harvest_node_of_file(_harvest_file) AS _harvest_node
    FROM harvest_csv(source, filename := '_harvest_file')
),
_harvest_parquet_files AS NOT MATERIALIZED (
    SELECT *, _harvest_node_of_file(_harvest_file) AS _harvest_node
    FROM read_parquet(source, union_by_name := true, filename := '_harvest_file')
),
_harvest_relation AS NOT MATERIALIZED (
    SELECT *, _harvest_names(source)[1] AS _harvest_node FROM _harvest_source(source)
),
_harvest_rows AS NOT MATERIALIZED (
    SELECT *, NULL::VARCHAR AS _harvest_nothing
    FROM query_table(CASE
        WHEN _harvest_is_saved_table(source) THEN '_harvest_text_files'
        WHEN _harvest_end_in(_harvest_names(source), ['.parquet']) THEN '_harvest_parquet_files'
        ELSE '_harvest_relation'
    END)
),
-- What Telegraf, InfluxDB and Prometheus say about a value. Without such columns these are constants,
-- and the planner drops all that follows.
_harvest_tagged AS NOT MATERIALIZED (
    SELECT
        *,
        COLUMNS(_harvest_column_among(*, ['_field', '__name__']))::VARCHAR AS _harvest_field,
        COLUMNS(_harvest_column_among(*, ['_measurement']))::VARCHAR AS _harvest_measurement,
        COLUMNS(_harvest_column_among(*, ['status_code', 'status']))::VARCHAR AS _harvest_status,
        COLUMNS(_harvest_column_among(*, ['unit']))::VARCHAR AS _harvest_unit,
        alias(COLUMNS(_harvest_column_among(*, ['unit']))) <> '_harvest_nothing' AS _harvest_has_units,
        TRY_CAST(COLUMNS(_harvest_column_among(*, ['value', '_value'])) AS DOUBLE) = 0 AS _harvest_is_zero
    FROM _harvest_rows
)
SELECT
    COLUMNS(_harvest_columns_but(*, ['value', '_value'])),
    -- Telegraf writes 0 for a sensor that has no reading, with a status that says so and no unit.
    CASE WHEN (
        _harvest_status = 'ns'
        OR _harvest_is_zero AND coalesce(_harvest_unit, '') = '' AND coalesce(_harvest_status, '') NOT IN ('ok', '1')
            AND CASE WHEN _harvest_has_units THEN true ELSE _harvest_status = '0' OR _harvest_measurement = 'ipmi_sensor' END
    ) IS NOT true THEN COLUMNS(_harvest_column_among(*, ['value', '_value'])) END
FROM _harvest_tagged
-- A sensor's status and thresholds are fields beside its temperature. A field with a number is itself a sensor.
WHERE _harvest_field IS NULL OR NOT regexp_matches(
    _harvest_field, '(?i)^(\D*_)?(status|state|threshold|lower|upper|crit|critical|alarm|min|max)(_\D*)?$'
)
