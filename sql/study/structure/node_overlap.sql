-- One row per null model: do the sockets of a node lack more of the same slices than shuffled maps would?
-- Reads: lot_sockets, mapped_sockets
CREATE OR REPLACE TABLE node_overlap AS
WITH socket_pairs AS (
    SELECT count(*) AS pairs, count_if(a.disabled_slices = b.disabled_slices)::BIGINT AS identical
    FROM mapped_sockets AS a JOIN mapped_sockets AS b ON a.node = b.node AND a.socket < b.socket
),
members AS (
    SELECT null_model, {
        id: socket,
        cluster: dense_rank() OVER (ORDER BY node),
        stratum: if(null_model = 'within lots', lot, 'all'),
        items: disabled_slices
    } AS member
    FROM mapped_sockets, (VALUES ('overall'), ('within lots')) AS nulls(null_model)
    WHERE null_model = 'overall' OR EXISTS (FROM lot_sockets)
),
tests AS MATERIALIZED (
    SELECT null_model, harvest_overlap_test(list(member), draws := $overlap_shuffles, seed := $seed) AS test
    FROM members
    GROUP BY null_model
),
shuffled AS (
    SELECT null_model, test.observed, unnest(test.draws) AS overlap FROM tests
)
SELECT
    null_model, pairs, identical, observed,
    ordered_avg(overlap) AS null_mean,
    ordered_sd(overlap) AS null_sd,
    (observed - null_mean) / nullif(null_sd, 0) AS z,
    monte_carlo_p(overlap >= observed - 1e-12) AS p_value
FROM socket_pairs, shuffled
GROUP BY null_model, pairs, identical, observed
ORDER BY null_model;

COMMENT ON TABLE node_overlap IS 'One row per null model: how many disabled slices two sockets of one node share.';
COMMENT ON COLUMN node_overlap.null_model IS
    'overall shuffles whole maps over the fleet; within lots keeps each in its lot.';
COMMENT ON COLUMN node_overlap.pairs IS 'Pairs of sockets with a map in one node.';
COMMENT ON COLUMN node_overlap.identical IS 'The pairs whose maps are the same.';
COMMENT ON COLUMN node_overlap.observed IS 'The mean number of disabled slices that a pair shares.';
COMMENT ON COLUMN node_overlap.null_mean IS 'Its mean over the shuffles.';
COMMENT ON COLUMN node_overlap.null_sd IS 'Its standard deviation over the shuffles.';
COMMENT ON COLUMN node_overlap.z IS 'observed less null_mean, over null_sd.';
COMMENT ON COLUMN node_overlap.p_value IS 'The share of shuffles, the data included, with at least as much overlap.';
