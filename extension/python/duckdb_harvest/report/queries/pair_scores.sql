-- One row per null model and pair of slices.
SELECT
    null_model, slice_a AS a, slice_b AS b, z, p_familywise <= 0.05 AS significant,
    replace(format('{:.1f}', CASE WHEN abs(z) < 0.05 THEN 0 ELSE z END), '-', '−') AS label,
    format('{:.0f} sockets, {:.1f} expected; family-wise p = {:.2g}', observed, null_mean, p_familywise) AS note
FROM curveball_tests
WHERE statistic = 'pair' AND isfinite(z)
ORDER BY ALL;
