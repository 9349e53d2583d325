-- One row per node, step and IPMI metric with a sample, and one per node and step with a label.
-- Reads: nothing
.read operations/common/data_files.sql

.print Aggregating the archive's metrics

-- One row per node, step and IPMI metric with a sample. Rounding hides the order in which threads add.
CREATE OR REPLACE TABLE work.sensor_means AS
SELECT
    node, time_bucket($aggregate_step, timestamp) AS timestamp, metric AS sensor,
    round(avg(value), 9) AS mean, round(stddev_pop(value), 9) AS sd, min(value) AS min, max(value) AS max,
    count(*)::INTEGER AS samples
FROM archive_samples('*')
WHERE isfinite(value)
GROUP BY ALL;

-- One row per node and step with a Nagios state: the worst in that step.
CREATE OR REPLACE TABLE work.node_labels AS
SELECT node, time_bucket($aggregate_step, timestamp::TIMESTAMP) AS timestamp, max(value::INTEGER) AS state
FROM harvest_read(
    $data, 'state', plugins := 'nagios_pub', columns := ['node', 'description'], on_missing := 'skip',
    node_type := $node_type, start := $start, stop := $stop
)
WHERE description = $label_check AND node IS NOT NULL AND is_wanted(node, NULL)
GROUP BY ALL;
