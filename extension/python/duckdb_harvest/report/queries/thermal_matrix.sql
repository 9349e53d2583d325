-- One row per pair of cores.
SELECT year_month, core_a AS a, core_b AS b, r FROM thermal_matrix WHERE isfinite(r) ORDER BY ALL;
