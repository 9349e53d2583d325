-- One row a lot and model: all that the fit returns. It takes the maps with the commonest number of slices.
CREATE OR REPLACE TEMP TABLE pairwise_answers AS
WITH bonds AS (
    SELECT slice, slice * $slice_cores // $quad_cores <> (slice + 1) * $slice_cores // $quad_cores AS crosses_quads
    FROM range(die_slice_count() - 1) AS slices(slice)
),
-- bond_terms gives each pair of neighbouring slices its place in gammas.
models AS (
    SELECT 'independent' AS model, NULL AS simpler_model, []::VARCHAR[] AS gammas, []::BIGINT[] AS bond_terms
    UNION ALL
    SELECT 'adjacent', 'independent', ['gamma'], list(0) FROM bonds HAVING count(*) > 0
    UNION ALL
    SELECT 'quad split', 'adjacent', ['gamma_in', 'gamma_x'], list(crosses_quads::BIGINT ORDER BY slice)
    FROM bonds
    HAVING count(DISTINCT crosses_quads) = 2
),
usual AS (
    SELECT len(disabled_slices) AS size FROM mapped_sockets GROUP BY size ORDER BY count(*) DESC, size LIMIT 1
),
samples AS (
    SELECT
        lot, count(*) AS sockets, count(DISTINCT rack) AS racks,
        list({cluster: rack::BIGINT, items: disabled_slices} ORDER BY node, socket) AS sample
    FROM sockets_by_lot JOIN usual ON len(disabled_slices) = size
    WHERE lot = 'all' OR $several_lots
    GROUP BY lot
)
SELECT lot, model, simpler_model, gammas, sockets, racks, unnest(_harvest_pairwise_fit(
    sample, die_slice_count(), bond_terms, if(racks > 1 AND gammas <> [], $pairwise_refits, 0), $pairwise_simulations,
    $seed
))
FROM samples, models;
