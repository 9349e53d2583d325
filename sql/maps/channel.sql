-- One row: whether the telemetry can show maps at all. The channel is open if the collector keeps the cores' physical
-- numbers, and closed if it renumbers the active cores 0, 1, 2, ... One clean day with a gap (a silent position between
-- two cores that report) proves it open. Without such a day it is closed if more sockets lack a gap than chance
-- explains, and otherwise undecidable. Masks and listings state their positions, so for them it is always open.
-- Reads: reporting_sockets, usual_shape
CREATE OR REPLACE TABLE work.channel AS
WITH tally AS (
    SELECT count(*) AS sockets, count(*) FILTER (ever_gapless) AS gapless, count(*) FILTER (ever_gapped) AS gapped,
        count(*) FILTER (ever_renumbered) AS renumbered, bool_or(ever_stated) AS is_stated
    FROM reporting_sockets
),
-- The chance that a real die has no gap is about one in the number of possible maps. It is taken as zero for a source
-- with no more positions than active cores, which can never show a map.
possible_maps AS (
    SELECT $cores / $slice_cores AS slices, coalesce(usual_shape.cores, $cores) / $slice_cores AS kept,
        if(kept < slices, exp(lgamma(kept + 1) + lgamma(slices - kept + 1) - lgamma(slices + 1)), 0) AS chance
    FROM usual_shape
)
SELECT sockets, gapless, gapped, renumbered, sockets * chance AS gapless_by_chance,
    CASE
        WHEN gapped > 0 OR is_stated THEN 'open'
        WHEN harvest_binomial_limits(gapless, sockets, $renumbered_confidence).low
            > chance + (1 - chance) * $renumbered_share THEN 'closed'
        ELSE 'undecidable'
    END AS state
FROM tally, possible_maps;
