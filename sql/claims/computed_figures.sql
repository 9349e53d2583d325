-- One row per number of the results. Its name is its address: the table, the row's keys and the column.
-- Reads: curveball_tests, floorplan_scores, halving_shares, lifecycle_figures, lot_boundary, lot_counts,
--   lot_predictions, lot_stability, lots, map_patterns, map_rules, matrix_month, mitigations, node_overlap,
--   null_figures, pairwise_fits, pairwise_terms, scanned_slices, slice_orderings, slice_rates, study_figures,
--   thermal_classes, thermal_grid_classes
CREATE OR REPLACE TEMP MACRO cells(relation, keys) AS TABLE
SELECT concat_ws('/', relation, row_name, nullif(column_name, 'value')) AS figure, number AS value
FROM (
    SELECT
        concat_ws('/', *COLUMNS(lambda name: name IN keys)) AS row_name,
        TRY_CAST(COLUMNS(lambda name: name NOT IN keys) AS DOUBLE)
    FROM query_table(relation)
) UNPIVOT (number FOR column_name IN (COLUMNS(* EXCLUDE (row_name))));

CREATE OR REPLACE TABLE work.computed_figures AS
WITH pooled_classes AS (
    SELECT class, pairs, r FROM thermal_classes WHERE year_month = (FROM matrix_month)
),
rules_at_threshold AS (
    SELECT * EXCLUDE (threshold) FROM map_rules WHERE threshold = $threshold
),
significant_pairs AS (
    SELECT null_model, count_if(p_familywise <= 0.05) AS pairs, count_if(p_familywise <= 0.05 AND z > 0) AS excess
    FROM curveball_tests
    GROUP BY null_model
),
predictions AS (
    SELECT
        sum(sockets_right) AS sockets_right, count_if(right_by_vote) AS racks_right,
        0.5 + abs(sum(sockets) FILTER (after_boundary) / sum(sockets) - 0.5) AS baseline
    FROM lot_predictions
    WHERE scan = 'one slice'
),
hazard_limits AS (
    SELECT min(value) <= 1 AND max(value) >= 1 AS include_one
    FROM null_figures
    WHERE regexp_matches(figure, '^hazard_ratio_.*_(low|high)$')
    GROUP BY regexp_replace(figure, '_(low|high)$', '')
),
-- What the study states, but no table holds as one cell.
derived(figure, value) AS (
    SELECT 'significant_pairs/' || null_model, pairs::DOUBLE FROM significant_pairs
    UNION ALL
    SELECT 'excess_pairs/' || null_model, excess FROM significant_pairs
    UNION ALL
    SELECT concat_ws('/', 'scanned_rate', lot, slice), avg(disabled)
    FROM scanned_slices JOIN lots USING (rack)
    GROUP BY lot, slice
    UNION ALL
    FROM as_figures('predictions', 'predictions/')
    UNION ALL
    SELECT concat_ws('/', 'halving_share', window_days, reader), share FROM halving_shares
    UNION ALL
    SELECT
        concat_ws('/', 'grid_contrast', year_month, grid_seconds),
        max(r) FILTER (class = 'within-slice') - max(r) FILTER (class = 'cross-slice')
    FROM thermal_grid_classes
    GROUP BY year_month, grid_seconds
    UNION ALL
    SELECT
        concat_ws('/', 'rises_with_grid', year_month, class),
        (list(r ORDER BY grid_seconds) = list(r ORDER BY r))::DOUBLE
    FROM thermal_grid_classes
    GROUP BY year_month, class
    HAVING count(*) > 1
    UNION ALL
    SELECT 'hazard_intervals_with_one', count_if(include_one) FROM hazard_limits
)
FROM cells('derived', ['figure'])
UNION ALL FROM cells('study_figures', ['figure'])
UNION ALL FROM cells('lifecycle_figures', ['figure'])
UNION ALL FROM cells('null_figures', ['figure'])
UNION ALL FROM cells('slice_rates', ['lot', 'slice'])
UNION ALL FROM cells('map_patterns', ['slices'])
UNION ALL FROM cells('map_rules', ['rule', 'threshold'])
UNION ALL FROM cells('rules_at_threshold', ['rule'])
UNION ALL FROM cells('node_overlap', ['null_model'])
UNION ALL FROM cells('curveball_tests', ['null_model', 'statistic', 'slice_a', 'slice_b'])
UNION ALL FROM cells('lot_boundary', ['scan'])
UNION ALL FROM cells('lot_stability', ['scan', 'resampled'])
UNION ALL FROM cells('lot_counts', ['lots'])
UNION ALL FROM cells('pairwise_fits', ['lot', 'model'])
UNION ALL FROM cells('pairwise_terms', ['lot', 'model', 'term'])
UNION ALL FROM cells('mitigations', ['mitigation', 'setting', 'window_days', 'reader'])
UNION ALL FROM cells('thermal_classes', ['year_month', 'class'])
UNION ALL FROM cells('pooled_classes', ['class'])
UNION ALL FROM cells('floorplan_scores', ['layout', 'pairs'])
UNION ALL FROM cells('slice_orderings', ['slices']);
