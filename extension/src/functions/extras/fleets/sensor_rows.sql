-- One row per row of the source that has a core's cell, silent or not: the numbers of its sensors, and their
-- readings as a list and as a struct. A long table has one of each. Inside COLUMNS, * is the list of the
-- source's column names.
WITH _harvest_source AS NOT MATERIALIZED (
    FROM query(_harvest_source_statement(_harvest_names(source), NULL, options))
),
_harvest_picked AS (
    SELECT *,
        COLUMNS(_harvest_reading_columns(*, 'node', options)) AS _harvest_name,
        COLUMNS(_harvest_reading_columns(*, 'timestamp', options)) AS _harvest_moment,
        _harvest_sensor_number(COLUMNS(_harvest_reading_columns(*, 'sensor', options))::VARCHAR, struct_extract(options, 'pattern')) AS _harvest_place,
        COLUMNS(_harvest_reading_columns(*, 'socket', options)) AS _harvest_socket,
        COLUMNS(_harvest_reading_columns(*, 'core', options)) AS _harvest_core,
        -- The columns' names are taken from a type, so that DuckDB numbers them once and not for each row.
        list_transform(
            struct_keys(cast_to_type(
                {'_harvest_key': 0}, struct_pack(UNPACK(COLUMNS(_harvest_reading_columns(*, 'wide', options))), _harvest_key := 0)
            )),
            lambda _harvest_key: _harvest_sensor_number(_harvest_key, struct_extract(options, 'pattern'))
        ) AS _harvest_listed,
        list_filter(_harvest_listed, lambda _harvest_key: _harvest_key IS NOT NULL) AS _harvest_wide
    FROM ({tagged_rows})
),
_harvest_numbered AS (
    SELECT *,
        CASE
            WHEN _harvest_core IS NULL THEN _harvest_place
            WHEN _harvest_whole_number(_harvest_socket) BETWEEN 0 AND {sockets} - 1
                AND _harvest_whole_number(_harvest_core) BETWEEN 0 AND {cores} - 1
                THEN _harvest_whole_number(_harvest_socket) * {cores} + _harvest_whole_number(_harvest_core)
            ELSE error(format(
                'harvest_readings: {} has a row with socket {} and core {}, but they must be whole numbers from 0 to '
                || 'below {sockets} and {cores}; fix or filter out such rows',
                struct_extract(options, 'source'), coalesce(_harvest_socket::VARCHAR, 'NULL'), _harvest_core::VARCHAR
            ))
        END AS _harvest_number
    FROM _harvest_picked
),
-- Other sensors' rows go first, since their cells need be no temperatures.
_harvest_timed AS (
    SELECT *,
        epoch_us(harvest_timestamp(_harvest_moment)) AS _harvest_micros,
        _harvest_name IS NOT NULL AND _harvest_micros IS NOT NULL AS _harvest_is_placed
    FROM _harvest_numbered
    WHERE len(_harvest_wide) > 0 OR _harvest_number IS NOT NULL
),
_harvest_rows AS (
    SELECT _harvest_name AS node, _harvest_micros AS micros,
        CASE WHEN len(_harvest_wide) > 0 THEN _harvest_wide ELSE [_harvest_number] END AS numbers,
        list_value(UNPACK(_harvest_temperature(COLUMNS(_harvest_reading_columns(*, 'readings', options))))) AS readings,
        row(UNPACK(_harvest_temperature(COLUMNS(_harvest_reading_columns(*, 'readings', options))))) AS fields,
        CASE
            WHEN _harvest_is_placed THEN true
            WHEN list_bool_or(list_value(UNPACK(isfinite(_harvest_temperature(COLUMNS(_harvest_reading_columns(*, 'readings', options)))))))
                THEN error(
                    'harvest_readings: ' || struct_extract(options, 'source')
                    || ' has a reading without a node or a time; fill in or delete that row'
                )
        END AS is_placed
    FROM _harvest_timed
)
SELECT * EXCLUDE is_placed FROM _harvest_rows WHERE is_placed
