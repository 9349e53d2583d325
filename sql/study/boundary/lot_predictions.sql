-- One row per scan and rack: the side that its maps point to when the boundary is found without it.
-- Reads: lot_boundary, rack_folds, scan_blocks, scanned_slices
CREATE OR REPLACE TABLE lot_predictions AS
WITH boundaries AS (
    SELECT scan, fold, harvest_change_point(list(block), min_size := $lot_min_sockets).best.place AS boundary
    FROM (SELECT DISTINCT fold, rack FROM rack_folds WHERE NOT held_out) JOIN scan_blocks USING (rack)
    WHERE grain = 'rack' AND scan IN (SELECT scan FROM lot_boundary WHERE significant)
    GROUP BY scan, fold
    HAVING boundary IS NOT NULL
),
rates AS (
    SELECT
        scan, fold, slice,
        clipped_rate(sum(disabled) FILTER (rack < boundary), sum(size) FILTER (rack < boundary)) AS before,
        clipped_rate(sum(disabled) FILTER (rack >= boundary), sum(size) FILTER (rack >= boundary)) AS after
    FROM boundaries JOIN rack_folds USING (fold)
    WHERE NOT held_out
    GROUP BY scan, fold, slice
),
socket_evidence AS (
    SELECT
        scan, rack,
        ordered_sum(ln(if(disabled = 1, after / before, (1 - after) / (1 - before)))) AS evidence
    FROM scanned_slices
    JOIN (SELECT fold, rack, slice FROM rack_folds WHERE held_out) USING (rack, slice)
    JOIN rates USING (fold, slice)
    GROUP BY scan, rack, node, socket
)
SELECT
    scan, socket_evidence.rack,
    socket_evidence.rack >= lot_boundary.rack AS after_boundary,
    count(*) AS sockets,
    count_if((evidence > 0) = after_boundary)::BIGINT AS sockets_right,
    (count_if(evidence > 0) > sockets / 2) = after_boundary AS right_by_vote,
    (ordered_sum(evidence) > 0) = after_boundary AS right_by_sum
FROM socket_evidence JOIN lot_boundary USING (scan)
GROUP BY scan, socket_evidence.rack, lot_boundary.rack
ORDER BY scan, socket_evidence.rack;

COMMENT ON TABLE lot_predictions IS
    'One row per significant scan and rack: whether the other racks predict its side of the boundary.';
COMMENT ON COLUMN lot_predictions.scan IS 'The scan, as in lot_boundary.';
COMMENT ON COLUMN lot_predictions.rack IS 'The rack that was held out.';
COMMENT ON COLUMN lot_predictions.after_boundary IS
    'Its side under the boundary from all racks. That is no delivery record.';
COMMENT ON COLUMN lot_predictions.sockets IS 'Its sockets with a map.';
COMMENT ON COLUMN lot_predictions.sockets_right IS 'Those whose map is likelier under the rates of that side.';
COMMENT ON COLUMN lot_predictions.right_by_vote IS 'Whether a majority vote of its sockets gives that side.';
COMMENT ON COLUMN lot_predictions.right_by_sum IS 'Whether the sum of their log-likelihood ratios does.';
