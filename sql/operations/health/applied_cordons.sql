-- One row per node whose cordon the site has applied. Its latest record counts.
-- Reads: log_records
CREATE OR REPLACE TABLE work.applied_cordons AS
SELECT node, node_id, moment::DATE AS since, isolcpus, taskset, taint, drained IS NOT DISTINCT FROM 'true' AS drained
FROM log_records
WHERE log = 'applied'
QUALIFY row_number() OVER (PARTITION BY node_id ORDER BY moment DESC, file DESC, line DESC) = 1;
