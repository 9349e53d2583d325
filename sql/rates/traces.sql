-- One row per die change after commissioning and tracing window: whether the new map left another socket within
-- that window. Unlike in the table dies, one departure may explain any number of arrivals, as in the study.
-- Reads: lots, maps, steady_sockets, transitions
CREATE OR REPLACE TABLE work.traces AS
WITH windows(reach, days) AS (
    VALUES ('same_day', 0), ('in_window', $trace_days)
),
lot_maps AS (
    SELECT lot, pattern, count(*) AS sockets, sum(sockets) OVER (PARTITION BY lot) AS lot_sockets
    FROM maps JOIN lots USING (rack) SEMI JOIN steady_sockets USING (node, socket)
    GROUP BY lot, pattern
),
-- The chance that two dies of a lot have the same map, so that a replacement goes unseen.
collisions AS (
    SELECT lot, quotient(sum(sockets * (sockets - 1)), lot_sockets * (lot_sockets - 1)) AS collision
    FROM lot_maps
    GROUP BY lot, lot_sockets
),
changes AS (
    FROM transitions JOIN lots USING (rack) JOIN collisions USING (lot) CROSS JOIN windows
    WHERE steady AND class <> 'RELABEL'
)
SELECT reach, changes.node, changes.socket, changes.rack, changes.day_after, changes.lot, collision,
    count(*) FILTER (donor.pattern_before = changes.pattern_after) > 0 AS traced,
    count(*) FILTER (donor.pattern_before = changes.pattern_after AND donor.node <> changes.node) > 0 AS across_nodes,
    list({'node': donor.node, 'socket': donor.socket})
        FILTER (donor.pattern_before = changes.pattern_after AND donor.pattern_after = changes.pattern_before)
        AS traded_with,
    coalesce(sum(sockets) / max(lot_sockets), 0) AS traced_by_chance
FROM changes
LEFT JOIN (FROM transitions WHERE steady) AS donor
    ON donor.day_after BETWEEN changes.day_after - days::INTEGER AND changes.day_after + days::INTEGER
        AND (donor.node <> changes.node OR donor.socket <> changes.socket)
LEFT JOIN lot_maps ON lot_maps.lot = changes.lot AND lot_maps.pattern = donor.pattern_before
GROUP BY ALL;
