-- One row a step that changes the map. An event is a node's changes that end on the same day.
WITH _harvest_changes AS MATERIALIZED (
    SELECT *, list({'old': pattern_before, 'new': pattern_after}) OVER (PARTITION BY node, day_after) AS event
    FROM query_table(steps)
    WHERE pattern_before <> pattern_after
),
-- What each other socket of the node showed from the day before the change to the day after it.
_harvest_partners AS (
    SELECT changes.node, changes.socket, changes.day_after,
        count(*) FILTER (partner.day_after BETWEEN changes.day_before AND changes.day_after) >= 2
            AND arg_min(partner.pattern_after, partner.day_after) FILTER (partner.day_after >= changes.day_before)
                = arg_max(partner.pattern_after, partner.day_after) FILTER (partner.day_after <= changes.day_after)
            AS kept_its_map
    FROM _harvest_changes AS changes
    JOIN query_table(steps) AS partner ON partner.node = changes.node AND partner.socket <> changes.socket
    GROUP BY changes.node, changes.socket, changes.day_after, partner.socket
),
_harvest_witnesses AS (
    SELECT node, socket, day_after, count(*) AS partners, bool_or(kept_its_map) AS witnessed
    FROM _harvest_partners
    GROUP BY ALL
),
_harvest_classes AS (
    SELECT *,
        list_transform(event, lambda change: change.old) AS old_maps,
        CASE
            -- Two sockets mirror each other, or more pass their maps round.
            WHEN list_contains(event, {'old': pattern_after, 'new': pattern_before})
                OR list_sort(old_maps) = list_sort(list_transform(event, lambda change: change.new)) THEN 'RELABEL'
            WHEN len(event) = partners + 1 THEN 'NODE-SWAP'
            WHEN witnessed THEN 'CPU-SWAP'
            ELSE 'CPU-SWAP?'
        END AS class
    FROM _harvest_changes LEFT JOIN _harvest_witnesses USING (node, socket, day_after)
)
SELECT node, socket, day_before, day_after,
    _harvest_disabled_slices(pattern_before, slice_cores::INTEGER) AS slices_before,
    _harvest_disabled_slices(pattern_after, slice_cores::INTEGER) AS slices_after,
    class,
    class = 'NODE-SWAP' AND list_contains(old_maps, pattern_after) AS half_mirror,
    pattern_before, pattern_after
FROM _harvest_classes
