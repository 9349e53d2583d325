-- One row per figure that has no table of its own.
-- Reads: autocorrelation, convergence, identifiability, mapped_sockets, node_boundary, pairwise_terms, sequential_null,
--   socket_correlations, sockets_by_lot, thermal_pairs, uniformity
CREATE OR REPLACE TABLE study_figures AS
WITH lot_gammas AS (
    FROM pairwise_terms WHERE term = 'gamma' AND lot <> 'all'
),
socket_contrasts AS (
    SELECT
        ordered_avg(if(neighbour_classes(core_a)[1] = 'within-slice', r, NULL))
        - ordered_avg(if(neighbour_classes(core_a)[1] = 'within-slice', NULL, r)) AS contrast, year_month
    FROM socket_correlations
    WHERE core_b = core_a + 1
    GROUP BY year_month, node, socket
),
figures AS (
    SELECT 'median_supporting_days' AS figure, median(supporting_days)::DOUBLE AS value FROM mapped_sockets
    UNION ALL
    SELECT 'patterns_in_lot_' || lot, count(DISTINCT disabled_slices) FROM sockets_by_lot GROUP BY lot
    UNION ALL
    FROM as_figures('uniformity', 'uniformity_')
    UNION ALL
    SELECT 'boundary_node_' || replace(scan, ' ', '_'), TRY_CAST(node AS DOUBLE) FROM node_boundary
    UNION ALL
    SELECT 'mixing_autocorrelation_lag_' || lag, correlation FROM autocorrelation
    UNION ALL
    FROM as_figures('convergence', 'mixing_')
    UNION ALL
    FROM as_figures('sequential_null', 'sequential_')
    UNION ALL
    SELECT
        format('gamma_z_lot_{}_less_{}', a.lot, b.lot),
        (a.estimate - b.estimate) / sqrt(a.rack_error ^ 2 + b.rack_error ^ 2)
    FROM lot_gammas AS a JOIN lot_gammas AS b ON a.lot < b.lot
    UNION ALL
    FROM as_figures('identifiability', '')
    UNION ALL
    SELECT 'thermal_sockets_' || year_month, count(*) FROM socket_contrasts GROUP BY year_month
    UNION ALL
    SELECT 'thermal_sockets_with_positive_contrast_' || year_month, count_if(contrast > 0)
    FROM socket_contrasts
    GROUP BY year_month
    UNION ALL
    SELECT 'thermal_sockets_without_r_' || year_month, count(DISTINCT (node, socket))
    FROM thermal_pairs
    WHERE r IS NULL
    GROUP BY year_month
)
SELECT figure, value, description
FROM described('figures', 'study_figures/')
WHERE isfinite(value) AND EXISTS (FROM mapped_sockets)
ORDER BY figure;

COMMENT ON TABLE study_figures IS
    'One row per figure of the study that has no table of its own. One that cannot be computed has no row.';
COMMENT ON COLUMN study_figures.figure IS 'Its name.';
COMMENT ON COLUMN study_figures.value IS 'Its value.';
COMMENT ON COLUMN study_figures.description IS 'What it measures.';
