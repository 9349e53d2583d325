-- One row per cut between racks: the largest |t| of any slice, and what permuted racks reach by chance.
SELECT lot_scan.rack, abs(lot_scan.t) AS t, null_95th, significant AND lot_scan.rack = lot_boundary.rack AS is_boundary
FROM lot_scan JOIN lot_boundary USING (scan)
WHERE scan = 'all slices' AND isfinite(lot_scan.t)
ORDER BY ALL;
