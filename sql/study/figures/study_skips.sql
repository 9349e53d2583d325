-- One row per step that this fleet does not allow.
-- Reads: audit_period, audit_profiles, convergence, floorplan_scores, lot_scan, lot_sockets, mapped_sockets,
--   matrix_month, node_overlap, pairwise_fits, pairwise_terms, scanned_slices, study_record, uniformity
CREATE OR REPLACE TABLE study_skips AS
WITH fleet AS (
    SELECT count(*) > 0 AS has_maps FROM mapped_sockets
),
steps(step, skipped, reason) AS (
    VALUES
    (
        'rack-robust uniformity', (SELECT wald IS NULL FROM uniformity),
        'it needs at least as many racks as slices, and slices that vary between racks'
    ),
    ('within-node overlap', NOT EXISTS (FROM node_overlap), 'no node has two sockets with a map'),
    (
        'lot boundary', NOT EXISTS (FROM lot_scan),
        format('no cut between racks leaves {} sockets with a map on each side (lot_min_sockets)', $lot_min_sockets)
    ),
    (
        'number of lots', (SELECT count(DISTINCT rack) > most_divided_racks() FROM scanned_slices),
        format('it can divide at most {} racks, so only the strongest boundary is taken', most_divided_racks())
    ),
    ('tests within and between lots', NOT EXISTS (FROM lot_sockets), 'the fleet is one lot'),
    (
        'mixing checks', (SELECT rhat IS NULL FROM convergence),
        'no trade between two sockets changes the mean gap'
    ),
    (
        'pairwise model', NOT EXISTS (FROM pairwise_terms WHERE term = 'gamma'),
        (SELECT arg_max(status, (lot = 'all', model = 'adjacent', lot, model)) FROM pairwise_fits)
    ),
    (
        'quad split', NOT EXISTS (FROM pairwise_fits WHERE model = 'quad split'),
        'the die does not have neighbouring slices both within and across quads (quad_cores)'
    ),
    (
        'mitigations', NOT EXISTS (FROM audit_profiles),
        format('no socket usually shows a whole die in {}', (SELECT year_month FROM audit_period))
    ),
    (
        'thermal coupling', NOT EXISTS (FROM matrix_month),
        'it needs raw temperatures of cores that are not renumbered, or a pooled matrix (pooled_matrix)'
    ),
    ('grid sensitivity', $thermal_grid_path IS NULL, 'it needs a raw month (thermal_grid_path)'),
    (
        'floorplan scores', EXISTS (FROM matrix_month) AND NOT EXISTS (FROM floorplan_scores),
        'they need three slices or more, and for every two a correlation, not all the same'
    ),
    (
        'best ordering', EXISTS (FROM matrix_month) AND die_slice_count() > most_ordered_slices(),
        format('the exact search takes at most {} slices, and the die has {}', most_ordered_slices(), die_slice_count())
    ),
    (
        'claims', NOT (SELECT is_present FROM study_record),
        (SELECT format('they need the daily counts of Marconi100''s {} nodes in all {} months', nodes, len(months))
            FROM study_record)
    )
)
SELECT step, reason FROM steps, fleet WHERE has_maps AND skipped
UNION ALL
SELECT 'every analysis of maps', 'no socket has a map; maps.status says why' FROM fleet WHERE NOT has_maps
ORDER BY step;

COMMENT ON TABLE study_skips IS 'One row per step of the study that this fleet or its inputs do not allow.';
COMMENT ON COLUMN study_skips.step IS 'What was left out.';
COMMENT ON COLUMN study_skips.reason IS 'Why, with the parameter that bears on it.';
