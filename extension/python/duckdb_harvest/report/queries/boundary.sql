-- At most one row: the strongest cut between racks.
SELECT DISTINCT rack_name AS rack, slice, t, p_value, significant
FROM lot_boundary
JOIN racks USING (rack)
WHERE scan = 'all slices';
