-- Fails if the readings of $node in $data are those of several nodes.
-- A sample that was delivered twice has one value, but nodes that were read as one have several.
-- Reads: nothing
SELECT error(
    'most readings share their node, sensor and time with another of a different value; '
    || 'name the column that tells nodes apart with --set node_column=NAME'
)
FROM (
    SELECT min(value) < max(value) AS is_disputed
    FROM harvest_readings($data, $sensor_pattern, $node_column, $timestamp_column, $sensor_column, $value_column)
    WHERE node::VARCHAR = $node
    GROUP BY socket, core, timestamp
)
HAVING avg(is_disputed::INTEGER) > 0.5;
