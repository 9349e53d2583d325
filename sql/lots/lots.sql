-- One row per rack. The scan says whether there are several lots, and the held-out score how many.
-- Reads: lot_boundary, lot_counts, racks, scan_blocks, scanned_slices
CREATE OR REPLACE TABLE lots AS
WITH boundary AS (
    SELECT rack FROM lot_boundary WHERE scan = 'all slices' AND significant
),
-- The fewest that score within a standard error of the best.
chosen AS (
    SELECT min(lots) AS lots FROM lot_counts WHERE lots > 1 AND shortfall <= shortfall_error
),
divisions AS (
    SELECT best_divisions(list(block)) AS cuts
    FROM scan_blocks
    WHERE scan = 'all slices' AND grain = 'rack'
),
first_racks AS (
    SELECT unnest(CASE WHEN lots > 2 THEN cuts[lots] ELSE [boundary.rack] END) AS first_rack
    FROM boundary, chosen, divisions
)
SELECT rack, chr((ascii('A') + count(first_rack))::INTEGER) AS lot
FROM (SELECT DISTINCT rack FROM racks) LEFT JOIN first_racks ON first_rack <= rack
WHERE EXISTS (FROM scanned_slices)
GROUP BY rack
ORDER BY rack;

COMMENT ON TABLE lots IS
    'One row per rack: its lot, a run of consecutive racks whose dies lack the same slices at the same rates.';
COMMENT ON COLUMN lots.rack IS 'The rack''s number.';
COMMENT ON COLUMN lots.lot IS 'A, B, ... in rack order. A fleet without a significant boundary is all A.';
