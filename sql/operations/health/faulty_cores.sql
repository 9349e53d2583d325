-- One row per core with a detection: the node that holds it now, and its CPUs there. Where those are uncertain,
-- `cpus` is NULL and `doubt` says why. A core that has left service has neither.
-- The CPUs that an event reported come first, as long as the node's numbering has not changed since. Then come the maps.
-- Reads: confirmations, detections, die_seats, logical_cores, placements
CREATE OR REPLACE TABLE work.faulty_cores AS
WITH reports AS (
    SELECT
        core_key, die_id, core, bool_or(confirms) AS is_confirmed,
        if(is_confirmed, bool_or(confirms_surely), bool_or(placement = 'ok')) AS is_surely_placed,
        min(placement) FILTER (placement <> 'ok') AS placement,
        last(
            {node: node, node_id: node_id, day: timestamp::DATE, cpus: reported_cpus, is_current: is_current, is_power9: is_power9}
            ORDER BY confirms, is_current AND reported_cpus IS NOT NULL, event
        ) AS report
    FROM detections JOIN placements USING (event) JOIN confirmations USING (event)
    GROUP BY core_key, die_id, core
),
located AS (
    SELECT
        reports.*, seat.socket, seat.seen_on, mapped.number, list_contains(seat.cores, reports.core) AS is_numbered,
        if(reports.die_id IS NULL, report.node, seat.node) AS node_now,
        report.cpus IS NOT NULL AND report.is_current AND node_now IS NOT DISTINCT FROM report.node AS is_as_reported,
        CASE
            WHEN is_as_reported THEN NULL
            WHEN reports.die_id IS NULL THEN
                if(report.cpus IS NULL, '', 'the CPUs may have been renumbered since the events; ') || 'the events are ' || placement
            WHEN seat.node IS NULL THEN NULL
            WHEN NOT is_surely_placed THEN placement
            WHEN NOT is_numbered OR seat.caveat IS NOT NULL THEN seat.caveat
            WHEN mapped.number IS NOT NULL THEN mapped.caveat
            WHEN follows_power9_numbering() AND report.is_power9 THEN 'a socket of the node has no recent numbering'
            ELSE 'the maps do not give the CPU numbers of this node, and no event since its last change does; see cpu_numbering'
        END AS doubt
    FROM reports
    LEFT JOIN die_seats AS seat ON seat.die_id = reports.die_id
    LEFT JOIN logical_cores AS mapped
        ON as_of = 'infinity' AND mapped.node = seat.node AND mapped.die_id = reports.die_id AND mapped.core = reports.core
)
SELECT
    die_id, core, is_confirmed, node_now AS node, coalesce(node_now::VARCHAR, if(die_id IS NULL, report.node_id, NULL)) AS node_id,
    socket, seen_on, coalesce(seen_on, report.day) AS since, doubt,
    CASE WHEN node_now IS NULL THEN 'die removed' WHEN is_numbered OR is_as_reported THEN 'in service' ELSE 'core silent' END AS whereabouts,
    CASE WHEN is_as_reported THEN report.cpus WHEN doubt IS NULL AND number IS NOT NULL THEN cpus_of([number]) END AS cpus,
    -- Where a core's threads are not side by side, it goes by its first CPU.
    cpus[1] // if(is_as_reported AND NOT report.is_power9, 1, $threads_per_core) AS number
FROM located;
