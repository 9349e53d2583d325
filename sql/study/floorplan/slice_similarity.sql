-- One row per ordered pair of slices: the mean of their cores' pooled correlations, and 0 for a slice with
-- itself. Empty unless the die has three slices or more, and every two have a value.
-- Reads: thermal_matrix
CREATE OR REPLACE TABLE work.slice_similarity AS
WITH pairs AS (
    SELECT core_a // $slice_cores AS a, core_b // $slice_cores AS b, ordered_avg(r) AS similarity
    FROM thermal_matrix
    WHERE a < b
    GROUP BY a, b
)
FROM (
    FROM pairs
    UNION ALL SELECT b, a, similarity FROM pairs
    UNION ALL SELECT slice, slice, 0 FROM range(die_slice_count()) AS slices(slice)
)
QUALIFY count(*) OVER () = die_slice_count() ^ 2 AND die_slice_count() >= 3;

-- The same as one list of rows, or NULL.
CREATE OR REPLACE VIEW work.similarity_matrix AS
SELECT list(cells ORDER BY a) AS similarity
FROM (SELECT a, list(similarity ORDER BY b) AS cells FROM slice_similarity GROUP BY a);
