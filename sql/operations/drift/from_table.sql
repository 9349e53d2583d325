-- One row a core and step with a sample.
.read operations/common/dies.sql

CREATE OR REPLACE TEMP TABLE core_means AS
SELECT as_node(node) AS node, socket, core, time_bucket($aggregate_step, timestamp::TIMESTAMP) AS timestamp, avg(value) AS degrees
FROM harvest_readings($data)
WHERE isfinite(value) AND is_wanted(node, timestamp::TIMESTAMP)
GROUP BY ALL;
