-- One row per layout and set of pairs: the 95% limits of its score, from a bootstrap of racks.
-- Reads: matrix_month, rack_cells, scored_distances, slice_similarity, thermal_matrix
CREATE OR REPLACE TABLE work.floorplan_intervals AS
WITH cells AS (
    SELECT
        core_a, core_b, core_a // $slice_cores AS a, core_b // $slice_cores AS b,
        2 * row_number() OVER (ORDER BY core_a, core_b) - 1 AS place
    FROM thermal_matrix
    WHERE a < b AND year_month <> 'given' AND EXISTS (FROM slice_similarity)
),
month_cells AS (
    FROM rack_cells WHERE year_month = (FROM matrix_month)
),
-- A rack as one list: the sum and the count of each cell in turn.
rack_sums AS (
    SELECT flatten(list([coalesce(total, 0), coalesce(sockets, 0)] ORDER BY place)) AS sums
    FROM (SELECT DISTINCT rack FROM month_cells) CROSS JOIN cells LEFT JOIN month_cells USING (rack, core_a, core_b)
    GROUP BY rack
),
-- A large die gets fewer draws, so that all of them hold at most four million sums.
redrawn AS (
    SELECT harvest_bootstrap(
        list(sums), draws := least($thermal_bootstraps, 4_000_000 // max(len(sums))), seed := $seed
    ) AS draws
    FROM rack_sums
    HAVING count(*) > 1
),
slice_pairs AS (
    SELECT list(places ORDER BY a, b) AS places, list({a: a, b: b} ORDER BY a, b) AS pairs
    FROM (SELECT a, b, list(place ORDER BY place) AS places FROM cells GROUP BY a, b)
),
similarities AS (
    SELECT draw, unnest(pairs, recursive := true), unnest(list_transform(places, lambda of_pair: list_avg(
        list_transform(of_pair, lambda place: sums[place] / sums[place + 1])
    ))) AS similarity
    FROM (SELECT generate_subscripts(draws, 1) AS draw, unnest(draws) AS sums FROM redrawn), slice_pairs
),
-- A draw with an empty cell has 0 / 0 there, and is left out.
scores AS (
    SELECT layout, pairs, corr(distance, similarity ORDER BY a, b) AS score
    FROM similarities JOIN scored_distances USING (a, b)
    WHERE draw NOT IN (SELECT draw FROM similarities WHERE isnan(similarity))
    GROUP BY layout, pairs, draw
)
SELECT layout, pairs, quantile_cont(score, 0.025) AS low, quantile_cont(score, 0.975) AS high
FROM scores
WHERE isfinite(score)
GROUP BY layout, pairs;
