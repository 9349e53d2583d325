-- The source, with the node to assume if it names none. Files may differ in their columns, since some
-- sources have none for a silent sensor.
WITH _harvest_text_files AS NOT MATERIALIZED (
    SELECT *, _harvest_node_of_file(_harvest_file) AS _harvest_tag_node
    FROM _harvest_csv(source, filename := '_harvest_file', node_column := node_column)
),
_harvest_parquet_files AS NOT MATERIALIZED (
    SELECT *, _harvest_node_of_file(_harvest_file) AS _harvest_tag_node
    FROM read_parquet(source, union_by_name := true, filename := '_harvest_file')
),
-- Each label becomes a column.
_harvest_prometheus_files AS NOT MATERIALIZED (
    SELECT * EXCLUDE (_harvest_sample), (_harvest_sample[1] ->> '$')::DOUBLE AS timestamp, (_harvest_sample[2] ->> '$')::DOUBLE AS value
    FROM (
        SELECT unnest(series.metric), _harvest_tag_node, unnest(series."values"::JSON[][]) AS _harvest_sample
        FROM (
            SELECT unnest(data.result) AS series, _harvest_node_of_file(_harvest_file) AS _harvest_tag_node
            FROM read_json(
                source, filename := '_harvest_file', hive_partitioning := false, union_by_name := true,
                field_appearance_threshold := 0, map_inference_threshold := -1,
                maximum_object_size := (_harvest_prometheus_bytes(_harvest_names(source)) + 1024)::UINTEGER
            )
        )
    )
),
_harvest_relation AS NOT MATERIALIZED (
    SELECT *, _harvest_names(source)[1] AS _harvest_tag_node FROM harvest_table(source)
),
_harvest_rows AS NOT MATERIALIZED (
    SELECT *, NULL::VARCHAR AS _harvest_nothing
    FROM query_table(CASE
        WHEN _harvest_is_saved_table(source) THEN '_harvest_text_files'
        WHEN _harvest_end_in(_harvest_names(source), ['.parquet']) THEN '_harvest_parquet_files'
        WHEN NOT _harvest_end_in(_harvest_names(source), ['.json']) THEN '_harvest_relation'
        WHEN _harvest_prometheus_bytes(_harvest_names(source)) IS NULL THEN '_harvest_relation'
        ELSE '_harvest_prometheus_files'
    END)
),
-- What Telegraf, InfluxDB, Prometheus and Grafana say about a value. Without such columns these are
-- constants, and the planner drops all that follows.
_harvest_tagged AS NOT MATERIALIZED (
    SELECT
        *,
        COLUMNS(_harvest_column_among(*, ['_field', '__name__']))::VARCHAR AS _harvest_tag_field,
        COLUMNS(_harvest_column_among(*, ['_measurement']))::VARCHAR AS _harvest_tag_measurement,
        COLUMNS(_harvest_column_among(*, ['status_code', 'status']))::VARCHAR AS _harvest_tag_status,
        COLUMNS(_harvest_column_among(*, ['unit']))::VARCHAR AS _harvest_tag_unit,
        alias(COLUMNS(_harvest_column_among(*, ['unit']))) <> '_harvest_nothing' AS _harvest_tag_has_units,
        COLUMNS(_harvest_column_among(*, ['series']))::VARCHAR AS _harvest_tag_series,
        TRY_CAST(COLUMNS(_harvest_column_among(*, ['value', '_value'])) AS DOUBLE) = 0 AS _harvest_tag_is_zero
    FROM _harvest_rows
)
SELECT
    COLUMNS(_harvest_columns_but(*, ['value', '_value'])),
    -- Telegraf writes 0 for a sensor that has no reading, with a status that says so and no unit.
    CASE WHEN (
        _harvest_tag_status = 'ns'
        OR _harvest_tag_is_zero AND coalesce(_harvest_tag_unit, '') = '' AND coalesce(_harvest_tag_status, '') NOT IN ('ok', '1')
            AND CASE WHEN _harvest_tag_has_units THEN true ELSE _harvest_tag_status = '0' OR _harvest_tag_measurement = 'ipmi_sensor' END
    ) IS NOT true THEN COLUMNS(_harvest_column_among(*, ['value', '_value'])) END,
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
