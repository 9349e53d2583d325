-- One row per rule and threshold: how far the maps depend on how they were chosen.
-- Reads: lots, mapped_sockets, racks, socket_days
CREATE OR REPLACE TABLE map_rules AS
WITH thresholds AS (
    SELECT DISTINCT unnest(list_append($sweep_thresholds, $threshold)) AS threshold
),
needs AS (
    SELECT expected_n, threshold, harvest_threshold_n(threshold, expected_n) AS needed
    FROM (SELECT DISTINCT expected_n FROM socket_days), thresholds
),
-- Days are grouped by the highest need that they meet, so that one pass over them serves every threshold.
grades AS (
    SELECT expected_n, min_n, max(needed) AS met
    FROM (SELECT DISTINCT expected_n, min_n FROM socket_days) JOIN needs USING (expected_n)
    WHERE min_n > needed
    GROUP BY expected_n, min_n
),
graded_days AS (
    SELECT node, socket, pattern, expected_n, met, count(*) AS days, min(day) AS first_day, max(day) AS last_day
    FROM socket_days JOIN grades USING (expected_n, min_n)
    -- A sample or two spill over midnight, and make no day at any threshold.
    WHERE (clean OR reason = 'undersampled' AND max_n > 2) AND EXISTS (FROM mapped_sockets)
    GROUP BY ALL
),
candidates AS (
    SELECT
        threshold, node, socket,
        {pattern: pattern, days: sum(days), first_day: min(first_day), last_day: max(last_day)} AS candidate
    FROM graded_days JOIN needs USING (expected_n)
    WHERE met >= needed
    GROUP BY threshold, node, socket, pattern
),
choices AS (
    SELECT
        rule, threshold, node, socket, sum(candidate.days) AS days,
        harvest_choose_map(list(candidate), rule := rule) AS pattern
    FROM candidates, unnest(['modal', 'first', 'last', 'strict']) AS rules(rule)
    WHERE rule = 'modal' OR threshold = $threshold
    GROUP BY rule, threshold, node, socket
),
patterns AS (
    SELECT pattern, disabled_groups(pattern, $slice_cores) AS slices FROM (SELECT DISTINCT pattern FROM choices)
),
chosen AS (
    SELECT
        rule, threshold, days, slices, mapped_sockets.disabled_slices AS published_slices,
        lots.lot = 'A' AS in_first_lot, list_contains(slices, $lot_scan_slice) AS lacks_slice
    FROM choices
    JOIN patterns USING (pattern)
    JOIN racks USING (node)
    JOIN lots USING (rack)
    LEFT JOIN mapped_sockets USING (node, socket)
)
SELECT
    rule, threshold,
    count(*) AS sockets,
    sum(days)::BIGINT AS clean_days,
    count(DISTINCT slices) AS patterns,
    count_if(slices <> published_slices)::BIGINT AS maps_changed,
    count_if(lacks_slice) / count(*) AS slice_rate,
    harvest_change_point([
        {id: 0, place: 0, size: count_if(in_first_lot), counts: [count_if(in_first_lot AND lacks_slice)]},
        {id: 1, place: 1, size: count_if(NOT in_first_lot), counts: [count_if(NOT in_first_lot AND lacks_slice)]}
    ]).best.t AS lot_t
FROM chosen
GROUP BY rule, threshold
ORDER BY rule <> 'modal', rule, threshold;

COMMENT ON TABLE map_rules IS
    'One row per rule for choosing a socket''s map and a clean-day threshold: what the maps would be.';
COMMENT ON COLUMN map_rules.rule IS
    'modal (most clean days), first, last, or strict (only sockets that never change).';
COMMENT ON COLUMN map_rules.threshold IS 'The share of its samples that each core must exceed on a clean day.';
COMMENT ON COLUMN map_rules.sockets IS 'The sockets that get a map.';
COMMENT ON COLUMN map_rules.clean_days IS 'Their clean days.';
COMMENT ON COLUMN map_rules.patterns IS 'The distinct maps.';
COMMENT ON COLUMN map_rules.maps_changed IS 'The sockets whose map is not the one in the table maps.';
COMMENT ON COLUMN map_rules.slice_rate IS 'The share of sockets that lack slice lot_scan_slice.';
COMMENT ON COLUMN map_rules.lot_t IS 'Welch''s t for that slice between lot A and the rest. NULL with one lot.';
