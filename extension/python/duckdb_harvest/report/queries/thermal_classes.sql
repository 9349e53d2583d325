-- One row per class of neighbouring cores, in the month of the matrix.
SELECT neighbours, pairs, r, low, high
FROM thermal_classes
JOIN (VALUES
    (1, 'within-slice', 'In one slice'),
    (2, 'same-quad', 'In two slices of one quad'),
    (3, 'cross-quad', 'In two quads'),
    (4, 'cross-slice', 'In any two slices'),
    (5, 'contrast', 'One slice minus two slices')
) AS names(place, class, neighbours) USING (class)
WHERE year_month IN (SELECT year_month FROM thermal_matrix)
ORDER BY place;
