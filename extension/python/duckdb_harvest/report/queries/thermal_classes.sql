-- One row a class of neighbouring cores, in the month of the matrix.
SELECT class, pairs, r, low, high
FROM thermal_classes
WHERE year_month IN (SELECT year_month FROM thermal_matrix)
ORDER BY list_position(['within-slice', 'same-quad', 'cross-quad', 'cross-slice', 'contrast'], class);
