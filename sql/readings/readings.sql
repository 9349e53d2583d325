-- One row a core and time, silent or not. The user's files are read once, into a file that later steps scan.
COPY (
    FROM harvest_readings(
        $files, $sensor_pattern, $node_column, $timestamp_column, $sensor_column, $value_column, keep_silent := true
    )
) TO ($tables || '/readings.parquet');
