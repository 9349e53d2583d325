-- One row per detection: the die and the physical core that it came from, and that core's CPUs if the event gives them.
-- `core_key` tells cores apart. An event that is not placed has its logical core there.
-- Reads: detections, event_numberings, os_counts
CREATE OR REPLACE TABLE work.placements AS
WITH nodes AS (
    SELECT
        event, any_value(numbering) FILTER (other.socket = detections.socket) AS own,
        sum(len(numbering.cores))::BIGINT AS node_cores,
        CASE WHEN bool_and(numbering IS NOT NULL) FILTER (other.socket <= detections.socket)
            THEN sum(if(other.socket < detections.socket, len(numbering.cores), 0))::BIGINT
        END AS cores_before,
        min(numbering.caveat) FILTER (other.socket < detections.socket AND numbering.die_caveat IS NULL) AS caveat_before,
        bool_or(is_changing) FILTER (other.socket <= detections.socket) AS is_changing, bool_and(is_current) AS is_current
    FROM detections JOIN event_numberings AS other USING (event)
    GROUP BY event
),
fewest_cpus AS (
    SELECT node, day, min(cpus) AS os_cpus FROM os_counts SEMI JOIN detections USING (node) GROUP BY ALL
),
-- core_id counts the online cores, so each core that Linux has taken offline lowers it. A CPU keeps its number.
routes AS (
    SELECT
        detections.*, nodes.* EXCLUDE (event), os_cpus, cpu // $threads_per_core - cores_before AS cpu_rank,
        CASE
            WHEN $core_id_counts = 'node cpus' THEN if(is_power9, 'cpu', NULL)
            WHEN socket_cores = len(own.die_cores) THEN 'whole die'
            WHEN is_power9 AND cpu IS NOT NULL THEN 'cpu'
            WHEN socket_cores IS NULL OR socket_cores = len(own.cores) THEN 'core_id'
        END AS route
    FROM detections JOIN nodes USING (event)
    LEFT JOIN fewest_cpus ON fewest_cpus.node = detections.node AND day = timestamp::DATE
),
cores AS (
    SELECT
        *,
        CASE route
            WHEN 'whole die' THEN own.die_cores[core_id + 1]
            WHEN 'core_id' THEN own.cores[core_id + 1]
            WHEN 'cpu' THEN if(cpu_rank >= if($core_id_counts = 'node cpus', 0, core_id), own.cores[cpu_rank + 1], NULL)
        END AS core,
        CASE route
            WHEN 'whole die' THEN own.die_caveat
            WHEN 'cpu' THEN coalesce(own.caveat, caveat_before)
            WHEN 'core_id' THEN coalesce(own.caveat, CASE WHEN socket_cores IS NULL AND os_cpus < node_cores * $threads_per_core
                THEN 'the OS had CPUs offline that day, which may have lowered core_id'
            END)
        END AS caveat
    FROM routes
)
SELECT
    event, core, if(core IS NULL, NULL, own.die_id) AS die_id,
    coalesce(die_id || '/' || core, format('{}/{}:{}', node_id, socket, coalesce(core_cpus[1], core_id))) AS core_key,
    CASE
        WHEN core IS NOT NULL THEN coalesce(caveat, 'ok')
        WHEN node IS NULL THEN 'not placed: the telemetry has no such node'
        WHEN own IS NULL OR route = 'cpu' AND cpu_rank IS NULL THEN
            if(is_changing, 'not placed: the map changed around that time', 'not placed: the socket has no map near that time')
        WHEN route IS NULL THEN 'not placed: its numbers fit no core of the map; see cpu_numbering'
        WHEN route = 'cpu' AND $core_id_counts = 'socket cores' AND cpu_rank <> core_id
            THEN 'not placed: cpu does not fit socket_id and core_id; see cpu_numbering'
        ELSE 'not placed: the socket had no such core; see core_id_counts'
    END AS placement,
    coalesce(core_cpus, CASE WHEN route = 'cpu' AND core IS NOT NULL THEN cpus_of([cpu // $threads_per_core]) END) AS reported_cpus,
    is_current
FROM cores;
