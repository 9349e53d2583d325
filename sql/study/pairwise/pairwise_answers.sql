-- One row per lot and model: all that the fit returns. It takes the maps with the commonest number of slices.
-- Reads: lot_sockets, mapped_sockets, sockets_by_lot
CREATE OR REPLACE TABLE work.pairwise_answers AS
WITH neighbours AS (
    SELECT slice, slice * $slice_cores // $quad_cores <> (slice + 1) * $slice_cores // $quad_cores AS crosses_quads
    FROM range(die_slice_count() - 1) AS slices(slice)
),
-- neighbour_terms gives each pair of neighbouring slices its place in gammas.
models AS (
    SELECT 'independent' AS model, NULL AS simpler_model, []::VARCHAR[] AS gammas, []::BIGINT[] AS neighbour_terms
    UNION ALL
    SELECT 'adjacent', 'independent', ['gamma'], list(0) FROM neighbours HAVING count(*) > 0
    UNION ALL
    SELECT 'quad split', 'adjacent', ['gamma_in', 'gamma_x'], list(crosses_quads::BIGINT ORDER BY slice)
    FROM neighbours
    HAVING count(DISTINCT crosses_quads) = 2
),
usual AS (
    SELECT len(disabled_slices) AS size FROM mapped_sockets GROUP BY size ORDER BY count(*) DESC, size LIMIT 1
),
samples AS (
    SELECT
        lot, count(*) AS sockets, count(DISTINCT rack) AS racks,
        list({cluster: rack, items: disabled_slices}) AS sets
    FROM sockets_by_lot JOIN usual ON len(disabled_slices) = size
    WHERE lot = 'all' OR EXISTS (FROM lot_sockets)
    GROUP BY lot
)
SELECT lot, model, simpler_model, gammas, sockets, racks, unnest(harvest_pairwise_fit(
    sets, item_count := die_slice_count(), neighbour_terms := neighbour_terms,
    refits := if(racks > 1 AND gammas <> [], $pairwise_refits, 0), simulations := $pairwise_simulations, seed := $seed
))
FROM samples, models;
