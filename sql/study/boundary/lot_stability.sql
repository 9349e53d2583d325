-- One row a scan and way of resampling: how often the scan finds its boundary again.
CREATE OR REPLACE TABLE lot_stability AS
WITH rescans AS (
    SELECT scan, grain, boundary.rack AS boundary, unnest(_harvest_redrawn_cuts(
        list(block ORDER BY blocks.rack, node, socket),
        list(
            if(grain = 'rack', (blocks.rack >= boundary.rack)::INTEGER, blocks.rack)
            ORDER BY blocks.rack, node, socket
        ),
        $lot_min_sockets, 'resample', $lot_rescans, $seed
    )) AS cut
    FROM scan_blocks AS blocks JOIN lot_boundary AS boundary USING (scan)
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
    'One row a significant scan and way of resampling. These are not confidence intervals.';
COMMENT ON COLUMN lot_stability.scan IS 'The scan, as in lot_boundary.';
COMMENT ON COLUMN lot_stability.resampled IS 'What is drawn with replacement, and within what.';
COMMENT ON COLUMN lot_stability.same_cut IS 'The share of rescans that find the same boundary.';
COMMENT ON COLUMN lot_stability.lowest_cut IS 'The lowest boundary that a rescan found.';
COMMENT ON COLUMN lot_stability.highest_cut IS 'The highest.';
