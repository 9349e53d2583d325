-- One row: whether the collector keeps the cores' physical numbers.
-- A renumbered socket shows cores 0 to active - 1 and no gap. A real die does so only by chance, and a partial
-- extraction leaves most sockets short instead, so all sockets count towards the share.
CREATE OR REPLACE TEMP TABLE channel AS
WITH tally AS (
    SELECT count(*) AS sockets, count(*) FILTER (ever_gapless) AS gapless, count(*) FILTER (ever_gapped) AS gapped
    FROM reporting_sockets
),
-- A source with no more positions than active cores can show no gap, whatever its dies are like.
possible_maps AS (
    SELECT $cores / $slice_cores AS slices, $active / $slice_cores AS kept,
        if(kept < slices, exp(lgamma(kept + 1) + lgamma(slices - kept + 1) - lgamma(slices + 1)), 0) AS chance
)
SELECT sockets, gapless, gapped, sockets * chance AS gapless_by_chance,
    CASE
        WHEN harvest_binomial_limits(gapless, sockets, $renumbered_confidence).low
            > chance + (1 - chance) * $renumbered_share THEN 'closed'
        WHEN gapped > 0 THEN 'open'
        ELSE 'undecidable'
    END AS state
FROM tally, possible_maps;

SET VARIABLE channel = (SELECT state FROM channel);
