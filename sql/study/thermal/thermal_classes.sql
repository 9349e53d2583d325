-- One row per month and class of neighbouring cores.
-- Reads: rack_cells, thermal_matrix
CREATE OR REPLACE TABLE thermal_classes AS
WITH cells AS (
    SELECT year_month, rack, core_a, total, sockets AS weight, sockets FROM rack_cells WHERE core_b = core_a + 1
    UNION ALL
    SELECT year_month, 0, core_a, r * coalesce(sockets, 1), coalesce(sockets, 1), sockets
    FROM thermal_matrix
    WHERE year_month = 'given' AND core_b = core_a + 1
),
rack_classes AS (
    SELECT year_month, rack, class, ordered_sum(total) AS total, sum(weight) AS weight, sum(sockets) AS pairs
    FROM cells, unnest(neighbour_classes(core_a)) AS classes(class)
    GROUP BY ALL
),
-- A rack as one list: the sum and the count of each class in turn.
rack_sums AS (
    SELECT year_month, flatten(list([coalesce(total, 0), coalesce(weight, 0)] ORDER BY place)) AS sums
    FROM (SELECT DISTINCT year_month, rack FROM rack_classes)
    CROSS JOIN range(1, class_order('contrast')) AS places(place)
    LEFT JOIN (SELECT *, class_order(class) AS place FROM rack_classes) USING (year_month, rack, place)
    GROUP BY year_month, rack
),
redrawn AS (
    SELECT year_month, unnest(harvest_bootstrap(list(sums), draws := $thermal_bootstraps, seed := $seed)) AS sums
    FROM rack_sums
    GROUP BY year_month
    HAVING count(*) > 1
),
redrawn_means AS (
    SELECT year_month, list_transform(range(1, len(sums), 2), lambda i: sums[i] / nullif(sums[i + 1], 0)) AS means
    FROM redrawn
),
class_means AS (
    SELECT year_month, class, sum(pairs)::BIGINT AS pairs, ordered_sum(total) / sum(weight) AS r
    FROM rack_classes
    GROUP BY year_month, class
),
estimates AS (
    FROM class_means
    UNION ALL
    SELECT year_month, 'contrast', NULL, within.r - across.r
    FROM class_means AS within JOIN class_means AS across USING (year_month)
    WHERE within.class = 'within-slice' AND across.class = 'cross-slice'
),
draws AS (
    SELECT estimates.*, if(
        class = 'contrast',
        means[class_order('within-slice')] - means[class_order('cross-slice')],
        means[class_order(class)]
    ) AS drawn
    FROM estimates LEFT JOIN redrawn_means USING (year_month)
)
SELECT year_month, class, pairs, r, quantile_cont(drawn, 0.025) AS low, quantile_cont(drawn, 0.975) AS high
FROM draws
GROUP BY year_month, class, pairs, r
ORDER BY year_month, class_order(class);

COMMENT ON TABLE thermal_classes IS
    'One row per month and class of neighbouring cores: how closely their temperatures move together.';
COMMENT ON COLUMN thermal_classes.year_month IS 'The month, or given for the file named by pooled_matrix.';
COMMENT ON COLUMN thermal_classes.class IS
    'within-slice, same-quad or cross-quad; cross-slice joins the last two; contrast is within- less cross-slice.';
COMMENT ON COLUMN thermal_classes.pairs IS 'The pairs of cores, over all sockets.';
COMMENT ON COLUMN thermal_classes.r IS 'Their mean residual correlation.';
COMMENT ON COLUMN thermal_classes.low IS
    'The lower 95% limit, from a bootstrap of racks. NULL for one rack or a given matrix.';
COMMENT ON COLUMN thermal_classes.high IS 'The upper limit.';
