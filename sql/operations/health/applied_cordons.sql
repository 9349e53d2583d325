-- One row a node whose cordon the site has applied. Its latest record counts.
CREATE OR REPLACE TEMP TABLE applied_cordons AS
SELECT
    node, node_id, as_moment(field(record, 'since'))::DATE AS since,
    field(record, 'isolcpus') AS isolcpus, field(record, 'taskset') AS taskset, field(record, 'taint') AS taint,
    field(record, 'drained') IS NOT DISTINCT FROM 'true' AS drained
FROM log_records
WHERE log = 'applied'
QUALIFY row_number() OVER (PARTITION BY node_id ORDER BY as_moment(field(record, 'since')) DESC, file DESC, line DESC) = 1;
