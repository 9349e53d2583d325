-- One row per scan and possible boundary.
-- Reads: scan_blocks
CREATE OR REPLACE TABLE lot_scan AS
WITH cuts AS (
    SELECT scan, slices, unnest(harvest_change_point(list(block), min_size := $lot_min_sockets).cuts) AS cut
    FROM scan_blocks
    WHERE grain = 'rack'
    GROUP BY scan, slices
)
SELECT scan, cut.place::INTEGER AS rack, slices[cut.item + 1] AS slice, cut.t
FROM cuts
ORDER BY scan, rack;

COMMENT ON TABLE lot_scan IS 'One row per scan and cut between racks that leaves lot_min_sockets on each side.';
COMMENT ON COLUMN lot_scan.scan IS 'all slices, which decides, or one slice (lot_scan_slice), as in the study.';
COMMENT ON COLUMN lot_scan.rack IS 'The first rack after the cut.';
COMMENT ON COLUMN lot_scan.slice IS 'The slice whose disable rate differs most between the two sides.';
COMMENT ON COLUMN lot_scan.t IS
    'Welch''s t for that slice, positive if the rate falls at the cut. It is no significance level.';
