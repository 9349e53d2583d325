-- One row for each of the best orderings of the slices on a line. The search is exact, and so has a limit.
-- Reads: similarity_matrix, slice_similarity
CREATE OR REPLACE TABLE slice_orderings AS
WITH found AS (
    SELECT harvest_best_orderings(
        if(len(similarity) <= most_ordered_slices(), similarity, NULL), keep := $floorplan_orderings
    ) AS orderings
    FROM similarity_matrix
),
ranked AS (
    SELECT generate_subscripts(orderings, 1) AS rank, unnest(orderings) AS ordering FROM found
)
SELECT
    rank, array_to_string(ordering, ' ') AS slices,
    corr(abs(list_position(ordering, a) - list_position(ordering, b)), similarity ORDER BY a, b) AS score,
    ordering = list_sort(ordering) AS index_order
FROM ranked JOIN slice_similarity ON a < b
GROUP BY rank, ordering
HAVING isfinite(score)
ORDER BY rank;

COMMENT ON TABLE slice_orderings IS
    'One row for each of the best orderings of the slices on a line. It is not the physical floorplan.';
COMMENT ON COLUMN slice_orderings.rank IS '1 for the best. Mirror images count once.';
COMMENT ON COLUMN slice_orderings.slices IS 'The slices in order, with spaces between.';
COMMENT ON COLUMN slice_orderings.score IS
    'The correlation of distance with thermal similarity. More negative is better.';
COMMENT ON COLUMN slice_orderings.index_order IS 'Whether this is the order in which the slices are numbered.';
