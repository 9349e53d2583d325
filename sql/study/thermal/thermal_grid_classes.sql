-- One row per month, averaging grid and class. Averages over longer bins correlate more.
-- Reads: mapped_sockets, two_die_months
CREATE OR REPLACE TEMP MACRO neighbours_on_grid(seconds) AS TABLE
SELECT year_month, as_node(node) AS node, seconds AS grid_seconds, core_a, r
FROM residual_corr(
    getvariable('thermal_grid_path'), grid := to_seconds(seconds), cadence := to_seconds(86400 / slots_per_day()),
    sockets := getvariable('sockets'), cores := getvariable('cores'), unobserved := getvariable('unobserved'),
    node_type := getvariable('node_type'), on_incomplete := getvariable('on_incomplete')
)
WHERE core_b = core_a + 1 AND r IS NOT NULL;

CREATE OR REPLACE TEMP VIEW no_grid AS
SELECT '' AS year_month, as_node(NULL) AS node, 0 AS grid_seconds, 0 AS core_a, 0::DOUBLE AS r WHERE false;

-- residual_corr takes one constant grid, and SQL has no loop, so the calls are listed as text.
SET VARIABLE grid_calls = (
    SELECT coalesce(string_agg(DISTINCT format('FROM neighbours_on_grid({})', seconds::INTEGER), ' UNION ALL '), 'FROM no_grid')
    FROM unnest($thermal_grids) AS grids(seconds)
    WHERE $thermal_grid_path IS NOT NULL AND EXISTS (FROM mapped_sockets)
);

CREATE OR REPLACE TABLE thermal_grid_classes AS
SELECT year_month, grid_seconds, class, count(*) AS pairs, ordered_avg(r) AS r
FROM query($grid_calls)
ANTI JOIN two_die_months USING (year_month, node)
CROSS JOIN unnest(neighbour_classes(core_a)) AS classes(class)
GROUP BY year_month, grid_seconds, class
ORDER BY year_month, grid_seconds, class_order(class);

COMMENT ON TABLE thermal_grid_classes IS
    'One row per month under thermal_grid_path, averaging grid and class of neighbouring cores.';
COMMENT ON COLUMN thermal_grid_classes.year_month IS 'The month.';
COMMENT ON COLUMN thermal_grid_classes.grid_seconds IS
    'The length of the bins within which each core was averaged first.';
COMMENT ON COLUMN thermal_grid_classes.class IS 'The class, as in thermal_classes.';
COMMENT ON COLUMN thermal_grid_classes.pairs IS 'The pairs of cores, over all sockets.';
COMMENT ON COLUMN thermal_grid_classes.r IS 'Their mean residual correlation.';
