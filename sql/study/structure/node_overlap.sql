-- One row a null: do the sockets of a node lack more of the same slices than shuffled maps would?
CREATE OR REPLACE TABLE node_overlap AS
WITH observed AS (
    SELECT
        count(*) AS pairs,
        count_if(a.disabled_slices = b.disabled_slices)::BIGINT AS identical,
        avg(len(list_intersect(a.disabled_slices, b.disabled_slices))) AS observed
    FROM mapped_sockets AS a JOIN mapped_sockets AS b ON a.node = b.node AND a.socket < b.socket
),
members AS (
    SELECT null_model, node, socket, {
        cluster: dense_rank() OVER (ORDER BY node),
        stratum: if(null_model = 'within lots', lot, 'all'),
        items: disabled_slices
    } AS member
    FROM mapped_sockets, (VALUES ('overall'), ('within lots')) AS nulls(null_model)
    WHERE null_model = 'overall' OR $several_lots
),
shuffled AS (
    SELECT
        null_model,
        unnest(_harvest_shuffled_overlaps(list(member ORDER BY node, socket), $overlap_shuffles, $seed)) AS overlap
    FROM members
    GROUP BY null_model
)
SELECT
    null_model, pairs, identical, observed,
    ordered_avg(overlap) AS null_mean,
    ordered_sd(overlap) AS null_sd,
    (observed - null_mean) / nullif(null_sd, 0) AS z,
    monte_carlo_p(overlap >= observed - 1e-12) AS p_value
FROM observed, shuffled
GROUP BY null_model, pairs, identical, observed
ORDER BY null_model;

COMMENT ON TABLE node_overlap IS 'One row a null: how many disabled slices two sockets of one node share.';
COMMENT ON COLUMN node_overlap.null_model IS
    'overall shuffles whole maps over the fleet; within lots keeps each in its lot.';
COMMENT ON COLUMN node_overlap.pairs IS 'Pairs of sockets with a map in one node.';
COMMENT ON COLUMN node_overlap.identical IS 'The pairs whose maps are the same.';
COMMENT ON COLUMN node_overlap.observed IS 'The mean number of disabled slices that a pair shares.';
COMMENT ON COLUMN node_overlap.null_mean IS 'Its mean over the shuffles.';
COMMENT ON COLUMN node_overlap.null_sd IS 'Its standard deviation over the shuffles.';
COMMENT ON COLUMN node_overlap.z IS 'observed less null_mean, over null_sd.';
COMMENT ON COLUMN node_overlap.p_value IS 'The share of shuffles, the data included, with at least as much overlap.';
