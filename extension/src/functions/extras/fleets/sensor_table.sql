WITH _harvest_source AS NOT MATERIALIZED (
    FROM query(_harvest_source_statement(_harvest_names(source), NULL, {options}))
)
SELECT
    _harvest_file AS source_file,
    COLUMNS(_harvest_reading_columns(*, 'node', {options})) AS node,
    harvest_timestamp(COLUMNS(_harvest_reading_columns(*, 'timestamp', {options}))) AS timestamp,
    COLUMNS(_harvest_reading_columns(*, 'sensor', {options}))::VARCHAR AS sensor,
    COLUMNS(_harvest_reading_columns(*, 'others', {options}))
FROM ({tagged_rows})
