-- One row per layout and set of slice pairs: do slices that it puts far apart move less alike?
-- Reads: floorplan_intervals, layout_distances, scored_distances, similarity_matrix, slice_similarity
CREATE OR REPLACE TABLE floorplan_scores AS
WITH scores AS (
    SELECT layout, pairs, corr(distance, similarity ORDER BY a, b) AS score
    FROM scored_distances JOIN slice_similarity USING (a, b)
    GROUP BY layout, pairs
    HAVING isfinite(score)
),
distance_matrices AS (
    SELECT layout, list(cells ORDER BY a) AS distance
    FROM (SELECT layout, a, list(distance ORDER BY b) AS cells FROM layout_distances GROUP BY layout, a)
    GROUP BY layout
),
shuffled AS (
    SELECT
        layout, 'all' AS pairs,
        unnest(harvest_mantel(distance, similarity, draws := $floorplan_shuffles, seed := $seed).draws) AS drawn
    FROM distance_matrices, similarity_matrix
),
nulls AS (
    SELECT
        layout, pairs, (score - ordered_avg(drawn)) / nullif(ordered_sd(drawn), 0) AS z,
        monte_carlo_p(drawn <= score + 1e-12) AS p_value
    FROM scores JOIN shuffled USING (layout, pairs)
    GROUP BY layout, pairs, score
)
SELECT layout, pairs, score, z, p_value, low, high
FROM scores LEFT JOIN nulls USING (layout, pairs) LEFT JOIN floorplan_intervals USING (layout, pairs)
ORDER BY pairs, score, layout;

COMMENT ON TABLE floorplan_scores IS
    'One row per candidate layout of the slices and set of pairs: how well it explains thermal_matrix.';
COMMENT ON COLUMN floorplan_scores.layout IS
    'line, a grid filled row by row, snake (two rows, the second reversed) or die diagram.';
COMMENT ON COLUMN floorplan_scores.pairs IS 'all pairs of slices, or only those between quads.';
COMMENT ON COLUMN floorplan_scores.score IS
    'The correlation of distance with thermal similarity. More negative is better.';
COMMENT ON COLUMN floorplan_scores.z IS 'The score against slices placed at random. Only for all pairs.';
COMMENT ON COLUMN floorplan_scores.p_value IS 'The share of placements, this one included, that score no higher.';
COMMENT ON COLUMN floorplan_scores.low IS
    'The lower 95% limit, from a bootstrap of racks. NULL for one rack or a given matrix.';
COMMENT ON COLUMN floorplan_scores.high IS 'The upper limit.';
