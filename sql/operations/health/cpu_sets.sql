-- One row per node: its CPUs at the end of the telemetry, as each source has them. NULL where a source does not say.
-- `usable_cpus` are those that were online at its last event, or else those of the maps, counting a doubtful core in.
-- Reads: detections, die_seats, logical_cores, os_counts, placements
CREATE OR REPLACE TABLE work.cpu_sets AS
WITH reported AS (
    SELECT node_id, cpus_in(max_by(online_cpus, event)) AS online_cpus
    FROM detections JOIN placements USING (event)
    WHERE is_current AND online_cpus IS NOT NULL
    GROUP BY node_id
),
numbered AS (
    SELECT node, cpus_of(list(number)) AS bmc_cpus FROM logical_cores WHERE as_of = 'infinity' GROUP BY node
),
seated AS (
    SELECT node, seen_on AS day, sum(len(if(caveat IS NULL, cores, die_cores)))::BIGINT AS most_cores FROM die_seats GROUP BY ALL
),
mapped AS (
    SELECT node::VARCHAR AS node_id, bmc_cpus, most_cores, max_by(cpus, (n, cpus)) AS os_cpus
    FROM numbered JOIN seated USING (node) LEFT JOIN os_counts USING (node, day)
    GROUP BY ALL
)
SELECT node_id, online_cpus, bmc_cpus, os_cpus, coalesce(online_cpus, range(most_cores * $threads_per_core)) AS usable_cpus
FROM reported FULL JOIN mapped USING (node_id);
