-- One row per scan and way of resampling: how often the scan finds its boundary again.
-- Reads: lot_boundary, scan_blocks
CREATE OR REPLACE TABLE lot_stability AS
WITH rescans AS (
    SELECT scan, grain, boundary.rack AS boundary, unnest(harvest_change_point(
        list(block), min_size := $lot_min_sockets,
        scheme := if(grain = 'rack', 'resample within sides', 'resample within places'),
        draws := $lot_rescans, seed := $seed
    ).draws) AS cut
    FROM scan_blocks JOIN lot_boundary AS boundary USING (scan)
    WHERE significant
    GROUP BY scan, grain, boundary.rack
)
SELECT
    scan,
    grain || if(grain = 'rack', 's within sides', 's within racks') AS resampled,
    count_if(cut.place = boundary) / count(*) AS same_cut,
    min(cut.place)::INTEGER AS lowest_cut,
    max(cut.place)::INTEGER AS highest_cut
FROM rescans
GROUP BY scan, grain
ORDER BY scan, resampled;

COMMENT ON TABLE lot_stability IS
    'One row per significant scan and way of resampling. These are not confidence intervals.';
COMMENT ON COLUMN lot_stability.scan IS 'The scan, as in lot_boundary.';
COMMENT ON COLUMN lot_stability.resampled IS 'What is drawn with replacement, and within what.';
COMMENT ON COLUMN lot_stability.same_cut IS 'The share of rescans that find the same boundary.';
COMMENT ON COLUMN lot_stability.lowest_cut IS 'The lowest boundary that a rescan found.';
COMMENT ON COLUMN lot_stability.highest_cut IS 'The highest.';
