-- One row per month, socket and pair of cores in the readings $data.
-- Reads: nothing
CREATE OR REPLACE TABLE work.reading_pairs AS
FROM harvest_reading_corr(
    $data, pattern := $sensor_pattern, node_column := $node_column, timestamp_column := $timestamp_column,
    sensor_column := $sensor_column, value_column := $value_column,
    cadence := to_microseconds(round(86400e6 / slots_per_day())::BIGINT),
    decimate := $readings_decimate, min_rows := $readings_min_rows
);
