-- At most one row: the strongest cut between racks.
SELECT rack, slice, t, p_value, significant FROM lot_boundary WHERE scan = 'all slices';
