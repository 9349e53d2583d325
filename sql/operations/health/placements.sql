-- One row a detection: the die and the physical core that its logical number named at that time.
-- A day's numbering is pinned at its noon. Where those on the two sides of an event differ,
-- the change came with a boot, so the event's side of the boots decides.
CREATE OR REPLACE TEMP TABLE placements AS
WITH noons AS (
    SELECT node, socket, day + INTERVAL 12 HOUR AS noon, {die_id: die_id, cores: cores, caveat: caveat} AS numbering
    FROM numberings
),
boots AS (
    SELECT DISTINCT node, to_timestamp(unnest([boot_min, boot_max]))::TIMESTAMP AS boot
    FROM node_days SEMI JOIN watched_nodes USING (node)
    WHERE isfinite(boot_max)
),
-- A CPU number depends on the sockets before its own, too.
asked AS (
    SELECT event, node, timestamp, socket FROM detections
    UNION ALL
    SELECT event, node, timestamp, other::INTEGER
    FROM detections JOIN range($sockets) AS sockets(other) ON other < socket
    WHERE $core_id_counts = 'node cpus' OR $place_by_cpu AND cpu IS NOT NULL
),
sides AS (
    SELECT asked.*, earlier.noon AS earlier_noon, earlier.numbering AS before, later.noon AS later_noon, later.numbering AS after
    FROM asked
    ASOF LEFT JOIN noons AS earlier ON earlier.node = asked.node AND earlier.socket = asked.socket AND timestamp >= earlier.noon
    ASOF LEFT JOIN noons AS later ON later.node = asked.node AND later.socket = asked.socket AND timestamp < later.noon
),
bounded AS (
    SELECT sides.*, min(boot) AS first_boot, max(boot) AS last_boot
    FROM sides
    LEFT JOIN boots ON boots.node = sides.node AND boot BETWEEN earlier_noon AND later_noon
    GROUP BY ALL
),
in_force AS (
    SELECT
        event, socket,
        CASE
            WHEN after IS NULL THEN if(timestamp::DATE - earlier_noon::DATE <= $map_reach_days, before, NULL)
            WHEN before IS NULL THEN if(later_noon::DATE - timestamp::DATE <= $map_reach_days, after, NULL)
            WHEN (before.die_id, before.cores) = (after.die_id, after.cores) OR timestamp < first_boot THEN before
            WHEN timestamp >= last_boot OR timestamp::DATE = later_noon::DATE THEN after
            WHEN timestamp::DATE = earlier_noon::DATE THEN before
        END AS numbering,
        before IS NOT NULL AND after IS NOT NULL AS is_inside
    FROM bounded
),
gathered AS (
    SELECT
        event, last(numbering ORDER BY socket) AS own, sum(len(numbering.cores))::BIGINT AS cores_so_far,
        bool_and(numbering IS NOT NULL) AS known, bool_and(is_inside) FILTER (numbering IS NULL) AS changing
    FROM in_force
    GROUP BY event
),
-- core_id counts the online cores, so each that Linux has taken offline lowers it. A CPU keeps its number.
ranked AS (
    SELECT
        *, cores_so_far - len(own.cores) AS cores_before,
        CASE WHEN $place_by_cpu AND $core_id_counts = 'socket cores' THEN cpu // $threads_per_core - cores_before END AS cpu_rank,
        CASE $core_id_counts
            WHEN 'socket cores' THEN CASE WHEN cpu_rank IS NULL THEN core_id WHEN cpu_rank >= core_id THEN cpu_rank END
            WHEN 'node cpus' THEN core_id // $threads_per_core - cores_before
            ELSE error('harvest operations health: core_id_counts must be ''socket cores'' or ''node cpus''')
        END AS rank
    FROM detections JOIN gathered USING (event)
)
SELECT
    event,
    if(known AND rank >= 0, own.cores[rank + 1], NULL) AS core,
    if(core IS NULL, NULL, own.die_id) AS die_id,
    CASE
        WHEN core IS NOT NULL THEN coalesce(own.caveat, 'ok')
        WHEN node IS NULL THEN 'not placed: the telemetry has no such node'
        WHEN known AND cpu_rank <> core_id THEN 'not placed: cpu does not fit socket_id and core_id; see place_by_cpu'
        WHEN known THEN 'not placed: the socket had no such core; see core_id_counts'
        WHEN changing THEN 'not placed: the map changed around that time'
        ELSE 'not placed: the socket has no map near that time'
    END AS placement
FROM ranked;
