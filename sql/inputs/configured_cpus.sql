-- One row per day: the CPUs that the scheduler was configured with, over the whole fleet.
-- Reads: nothing
CREATE OR REPLACE VIEW work.configured_cpus AS
WITH parts AS NOT MATERIALIZED (
    SELECT utc_day(day) AS day, cpus::BIGINT AS cpus
    FROM (FROM stored('configured_cpus') UNION ALL BY NAME SELECT NULL AS day, NULL AS cpus WHERE false)
)
FROM parts WHERE NOT is_shared(day)
UNION ALL
SELECT day, max(cpus) FROM parts WHERE is_shared(day) GROUP BY day;
