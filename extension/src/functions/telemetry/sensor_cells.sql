-- One row a core's cell, silent or not. A wide table fills the lists and a long one the single columns,
-- so one scan serves both. Inside COLUMNS, * is the list of the source's column names.
WITH _harvest_picked AS (
    SELECT
        COLUMNS(_harvest_reading_columns(*, 'node', options)) AS _node,
        COLUMNS(_harvest_reading_columns(*, 'timestamp', options)) AS _moment,
        _harvest_position(COLUMNS(_harvest_reading_columns(*, 'sensor', options))::VARCHAR, struct_extract(options, 'pattern')) AS _named,
        COLUMNS(_harvest_reading_columns(*, 'socket', options))::INTEGER AS _socket,
        COLUMNS(_harvest_reading_columns(*, 'core', options))::INTEGER AS _core,
        COLUMNS(_harvest_reading_columns(*, 'value', options)) AS _cell,
        list_value(UNPACK(
            _harvest_position(alias(COLUMNS(_harvest_reading_columns(*, 'wide', options))), struct_extract(options, 'pattern'))
        )) AS _places,
        list_value(UNPACK(_harvest_temperature(COLUMNS(_harvest_reading_columns(*, 'wide', options))))) AS _values
    FROM _harvest_sensor_table(source, struct_extract(options, 'node'))
),
_harvest_cells AS (
    SELECT _node, _named, _socket, _core, _cell, unnest(_places) AS _place, unnest(_values) AS _value,
        CASE
            WHEN regexp_matches(typeof(_moment), '^(TIMESTAMP|DATE)') THEN _harvest_utc_micros(_moment)
            WHEN typeof(_moment) = 'VARCHAR' THEN _harvest_micros_of_text(_moment::VARCHAR)
            ELSE _harvest_micros_of_epoch(TRY_CAST(_moment AS DOUBLE))
        END AS _micros
    FROM _harvest_picked
)
SELECT
    _node AS node,
    coalesce(_place.socket, _named.socket, _socket) AS socket,
    coalesce(_place.core, _named.core, _core) AS core,
    _micros AS micros,
    CASE WHEN _place IS NOT NULL THEN _value WHEN core IS NOT NULL THEN _harvest_temperature(_cell) END AS value
FROM _harvest_cells
WHERE core IS NOT NULL
