-- One row per core and step with a sample.
-- Reads: nothing
.read operations/common/dies.sql

CREATE OR REPLACE TABLE work.core_means AS
SELECT as_node(node) AS node, socket, core, time_bucket($aggregate_step, timestamp::TIMESTAMP) AS timestamp, avg(value) AS degrees
FROM harvest_readings($data, $sensor_pattern, $node_column, $timestamp_column, $sensor_column, $value_column)
WHERE isfinite(value) AND is_wanted(node, timestamp::TIMESTAMP)
GROUP BY ALL;
