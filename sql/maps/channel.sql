-- One row: whether the collector keeps the cores' physical numbers (the channel is open) or renumbers the active
-- cores 0, 1, 2, ... (closed), which hides the maps. One clean day with a gap between its cores proves it open.
-- Without any, it is closed if more sockets lack gaps than chance explains, and undecidable otherwise.
-- Reads: reporting_sockets, usual_shape
CREATE OR REPLACE TABLE work.channel AS
WITH tally AS (
    SELECT count(*) AS sockets, count(*) FILTER (ever_gapless) AS gapless, count(*) FILTER (ever_gapped) AS gapped,
        count(*) FILTER (ever_renumbered) AS renumbered
    FROM reporting_sockets
),
-- A source with no more positions than active cores can show no gap, whatever its dies are like.
possible_maps AS (
    SELECT $cores / $slice_cores AS slices, coalesce(usual_shape.cores, $cores) / $slice_cores AS kept,
        if(kept < slices, exp(lgamma(kept + 1) + lgamma(slices - kept + 1) - lgamma(slices + 1)), 0) AS chance
    FROM usual_shape
)
SELECT sockets, gapless, gapped, renumbered, sockets * chance AS gapless_by_chance,
    CASE
        WHEN gapped > 0 THEN 'open'
        WHEN harvest_binomial_limits(gapless, sockets, $renumbered_confidence).low
            > chance + (1 - chance) * $renumbered_share THEN 'closed'
        ELSE 'undecidable'
    END AS state
FROM tally, possible_maps;
