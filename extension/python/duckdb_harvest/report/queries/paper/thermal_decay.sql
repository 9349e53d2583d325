-- One row per difference of two cores' numbers.
SELECT core_b - core_a AS gap, avg(r) AS r, min(r) AS low, max(r) AS high
FROM (SELECT core_a, core_b, r::DECIMAL(18, 12) AS r FROM thermal_matrix WHERE isfinite(r))
GROUP BY gap
ORDER BY gap;
