-- One row per scan: its strongest cut, held against the strongest cuts of the racks in random order.
-- Reads: lot_scan, scan_blocks
CREATE OR REPLACE TABLE lot_boundary AS
WITH strongest AS (
    FROM lot_scan QUALIFY row_number() OVER (PARTITION BY scan ORDER BY abs(t) DESC, rack) = 1
),
permuted AS (
    SELECT scan, unnest(harvest_change_point(
        list(block), min_size := $lot_min_sockets, scheme := 'permute', draws := $lot_permutations, seed := $seed
    ).draws) AS cut
    FROM scan_blocks
    WHERE grain = 'rack'
    GROUP BY scan
)
SELECT
    scan, rack, slice, t,
    ordered_avg(abs(cut.t)) AS null_mean,
    ordered_sd(abs(cut.t)) AS null_sd,
    quantile_cont(abs(cut.t), 0.95) AS null_95th,
    monte_carlo_p(abs(cut.t) >= abs(t)) AS p_value,
    p_value <= $lot_alpha AS significant,
    count(*) AS draws
FROM strongest JOIN permuted USING (scan)
GROUP BY scan, rack, slice, t
ORDER BY scan;

COMMENT ON TABLE lot_boundary IS
    'One row per scan: its strongest cut. That is a boundary only where significant is true.';
COMMENT ON COLUMN lot_boundary.scan IS 'all slices, which decides, or one slice (lot_scan_slice), as in the study.';
COMMENT ON COLUMN lot_boundary.rack IS 'The first rack after the cut.';
COMMENT ON COLUMN lot_boundary.slice IS 'The slice whose disable rate differs most there.';
COMMENT ON COLUMN lot_boundary.t IS 'Welch''s t for that slice, positive if the rate falls at the cut.';
COMMENT ON COLUMN lot_boundary.null_mean IS 'The mean of the largest |t| when whole racks are permuted.';
COMMENT ON COLUMN lot_boundary.null_sd IS 'Its standard deviation.';
COMMENT ON COLUMN lot_boundary.null_95th IS 'Its 95th percentile.';
COMMENT ON COLUMN lot_boundary.p_value IS
    'The share of rack orders, the real one included, with a cut at least as strong.';
COMMENT ON COLUMN lot_boundary.significant IS 'Whether p_value is at most lot_alpha.';
COMMENT ON COLUMN lot_boundary.draws IS 'The permutations that allowed a cut.';
