-- One row per node, day and number of logical CPUs that the OS showed.
-- Reads: nothing
CREATE OR REPLACE VIEW work.os_days AS
WITH parts AS NOT MATERIALIZED (
    SELECT as_node(node) AS node, utc_day(day) AS day, value::INTEGER AS cpus, n::BIGINT AS n
    FROM (FROM stored('os_all') UNION ALL BY NAME SELECT NULL AS day, NULL AS value, NULL AS n WHERE false)
)
FROM parts WHERE NOT is_shared(day)
UNION ALL
SELECT node, day, cpus, sum(n)::BIGINT FROM parts WHERE is_shared(day) GROUP BY node, day, cpus;
