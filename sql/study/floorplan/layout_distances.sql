-- One row per candidate layout and ordered pair of slices: how far apart it puts them.
-- Reads: slice_similarity
CREATE OR REPLACE TABLE work.layout_distances AS
WITH slices AS (
    SELECT DISTINCT a AS slice, die_slice_count() AS slices, slices // 2 AS half FROM slice_similarity
),
places AS (
    SELECT 'line' AS layout, slice, [slice, 0]::DOUBLE[] AS place FROM slices
    UNION ALL
    SELECT 'grid of width ' || width, slice, [slice % width, slice // width]
    FROM slices, range(2, die_slice_count()) AS widths(width)
    WHERE slices % width = 0
    UNION ALL
    SELECT 'snake', slice, if(slice < half, [slice, 0], [slices - 1 - slice, 1]) FROM slices WHERE slices % 2 = 0
    UNION ALL
    SELECT 'die diagram', slice, getvariable('die_diagram')[slice + 1] FROM slices WHERE len($die_diagram) = slices
)
SELECT layout, first.slice AS a, second.slice AS b, list_distance(first.place, second.place) AS distance
FROM places AS first JOIN places AS second USING (layout);

-- Once for each set of pairs that is scored. Pairs within a quad can decide a score by themselves.
CREATE OR REPLACE TABLE work.scored_distances AS
SELECT layout, pairs, a, b, distance
FROM layout_distances, unnest(['all', 'between quads']) AS sets(pairs)
WHERE a < b AND (pairs = 'all' OR a * $slice_cores // $quad_cores <> b * $slice_cores // $quad_cores);
