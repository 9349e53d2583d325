-- One row per core and step with a sample.
-- Reads: nothing
.read operations/common/dies.sql

CREATE OR REPLACE TABLE work.core_means AS
WITH means AS (
    SELECT node, metric, time_bucket($aggregate_step, timestamp) AS timestamp, avg(value) AS degrees
    FROM archive_samples('p*_core*_temp')
    WHERE isfinite(value)
    GROUP BY ALL
)
SELECT
    as_node(node) AS node, regexp_extract(metric, '^p(\d+)', 1)::INTEGER AS socket,
    regexp_extract(metric, 'core(\d+)', 1)::INTEGER AS core, timestamp, degrees
FROM means;
