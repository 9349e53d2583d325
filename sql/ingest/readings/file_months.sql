-- One row per file of readings in $data: the UTC months in which it has a row.
-- Reads: nothing
SELECT source_file AS file, list(strftime(month, '%y-%m')) AS months
FROM (
    SELECT DISTINCT source_file, date_trunc('month', timestamp) AS month
    FROM harvest_sensor_table($data, $sensor_pattern, $node_column, $timestamp_column, $sensor_column, $value_column)
    WHERE timestamp IS NOT NULL
)
GROUP BY file;
