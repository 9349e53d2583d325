-- One row per core of each node whose CPUs the maps give: now ('infinity'), and when a cordon was applied.
-- `number` runs through the node. A node has no rows unless every socket was seen lately, and since the node last changed.
-- Reads: applied_cordons, cpu_map, detections, numberings
CREATE OR REPLACE TABLE work.logical_cores AS
WITH asked AS (
    SELECT node, DATE 'infinity' AS as_of FROM numberings
    UNION
    SELECT node, since FROM applied_cordons
),
last_changes AS (
    SELECT node, as_of, max(valid_from) AS changed_on, least(max(valid_to), as_of) AS seen_on
    FROM asked JOIN numberings USING (node) ANTI JOIN (FROM detections WHERE NOT is_power9) USING (node)
    WHERE valid_from <= as_of
    GROUP BY node, as_of
)
SELECT node, as_of, die_id, core, caveat, (cpu // $threads_per_core)::INTEGER AS number
FROM last_changes JOIN cpu_map USING (node)
WHERE thread = 0 AND valid_from <= as_of AND valid_to >= changed_on AND seen_on - valid_to <= $map_reach_days
QUALIFY count(DISTINCT socket) OVER (PARTITION BY node, as_of) = $sockets;
