-- One row a rule and threshold: how far the maps depend on how they were chosen.

-- A day's level is the number of thresholds that it passes, so one pass over the days serves them all.
SET VARIABLE swept_thresholds = list_sort(list_distinct(list_append($sweep_thresholds, $threshold)));

CREATE OR REPLACE TABLE map_rules AS
WITH cadences AS (
    SELECT expected_n, [_harvest_cutoff(share::DOUBLE, expected_n) FOR share IN $swept_thresholds] AS cutoffs
    FROM (SELECT DISTINCT expected_n FROM socket_days)
),
levels AS (
    SELECT
        node, socket, pattern, len(list_filter(cutoffs, lambda least: min_n > least)) AS level,
        count(*) AS days, min(day) AS first_day, max(day) AS last_day
    FROM socket_days JOIN cadences USING (expected_n)
    WHERE (clean OR reason = 'undersampled' AND max_n > 2) AND EXISTS (FROM mapped_sockets)
    GROUP BY ALL
),
candidates AS (
    SELECT
        threshold, node, socket, _harvest_disabled_slices(pattern, $slice_cores::INTEGER) AS slices,
        sum(days) AS days, min(first_day) AS first_day, max(last_day) AS last_day
    FROM levels JOIN unnest($swept_thresholds) WITH ORDINALITY AS swept(threshold, needed) ON level >= needed
    GROUP BY threshold, node, socket, pattern
),
choices AS (
    SELECT
        threshold, node, socket, sum(days) AS days,
        first(slices ORDER BY days DESC, first_day) AS modal,
        arg_min(slices, first_day) AS first,
        arg_max(slices, last_day) AS last,
        CASE count(*) WHEN 1 THEN any_value(slices) END AS strict
    FROM candidates
    GROUP BY threshold, node, socket
),
chosen AS (
    SELECT choices.*, mapped_sockets.disabled_slices AS published_slices, lots.lot = 'A' AS in_first_lot,
        list_contains(slices, $lot_scan_slice) AS lacks_slice
    FROM (FROM choices UNPIVOT (slices FOR rule IN (modal, first, last, strict))) AS choices
    JOIN racks USING (node)
    JOIN lots USING (rack)
    LEFT JOIN mapped_sockets USING (node, socket)
    WHERE rule = 'modal' OR threshold = $threshold
)
SELECT
    rule, threshold,
    count(*) AS sockets,
    sum(days)::BIGINT AS clean_days,
    count(DISTINCT slices) AS patterns,
    count_if(slices <> published_slices)::BIGINT AS maps_changed,
    count_if(lacks_slice) / count(*) AS slice_rate,
    _harvest_cuts([
        {place: 0, size: count_if(in_first_lot), counts: [count_if(in_first_lot AND lacks_slice)]},
        {place: 1, size: count_if(NOT in_first_lot), counts: [count_if(NOT in_first_lot AND lacks_slice)]}
    ]::STRUCT(place BIGINT, size BIGINT, counts BIGINT[])[], 0)[1].t AS lot_t
FROM chosen
GROUP BY rule, threshold
ORDER BY rule <> 'modal', rule, threshold;

COMMENT ON TABLE map_rules IS
    'One row a rule for choosing a socket''s map and a clean-day threshold: what the maps would be.';
COMMENT ON COLUMN map_rules.rule IS
    'modal (most clean days), first, last, or strict (only sockets that never change).';
COMMENT ON COLUMN map_rules.threshold IS 'The share of its samples that each core must exceed on a clean day.';
COMMENT ON COLUMN map_rules.sockets IS 'The sockets that get a map.';
COMMENT ON COLUMN map_rules.clean_days IS 'Their clean days.';
COMMENT ON COLUMN map_rules.patterns IS 'The distinct maps.';
COMMENT ON COLUMN map_rules.maps_changed IS 'The sockets whose map is not the one in the table maps.';
COMMENT ON COLUMN map_rules.slice_rate IS 'The share of sockets that lack slice lot_scan_slice.';
COMMENT ON COLUMN map_rules.lot_t IS 'Welch''s t for that slice between lot A and the rest. NULL with one lot.';
