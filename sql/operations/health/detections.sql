-- One row per detection, as it was reported.
-- `is_power9` is whether the node numbers its CPUs as POWER9 does: the fleet says so, and none of its events says otherwise.
-- Reads: log_records
CREATE OR REPLACE TABLE work.detections AS
WITH fields AS (
    SELECT
        moment AS timestamp, node_id, node, socket_id::INTEGER AS socket, core_id::INTEGER AS core_id,
        CASE $core_id_counts
            WHEN 'socket cores' THEN cpu
            WHEN 'node cpus' THEN core_id
            ELSE error('harvest operations health: core_id_counts must be ''socket cores'' or ''node cpus''')
        END::INTEGER AS cpu,
        socket_cores::INTEGER AS socket_cores, cpus_in(core_cpus) AS core_cpus, online_cpus, operation,
        regexp_replace(lower(expected_result), '^0x', '') AS expected, regexp_replace(lower(actual_result), '^0x', '') AS actual,
        file, line
    FROM log_records
    WHERE log = 'events'
)
SELECT
    row_number() OVER (ORDER BY timestamp, node_id, socket, core_id, operation, expected, actual, file, line) AS event, *,
    follows_power9_numbering()
        AND bool_and(core_cpus[1] // $threads_per_core = core_cpus[-1] // $threads_per_core) OVER (PARTITION BY node_id) IS NOT false
        AS is_power9
FROM fields;
