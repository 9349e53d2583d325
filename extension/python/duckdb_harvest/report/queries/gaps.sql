-- One row per null model: the test of the mean gap between disabled slices.
SELECT null_model, observed, null_mean, z, p_value, draws, status
FROM curveball_tests
WHERE statistic = 'mean_gap'
ORDER BY null_model;
