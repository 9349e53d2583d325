-- One row per core and UTC day with a reading in $data.
-- Reads: nothing
CREATE OR REPLACE TABLE work.reading_counts AS
FROM harvest_counts(
    $data, pattern := $sensor_pattern, node_column := $node_column, timestamp_column := $timestamp_column,
    sensor_column := $sensor_column, value_column := $value_column, omits_silent := $omits_silent, cores := $cores
);
