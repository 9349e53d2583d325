-- One row per null model and statistic: are slices disabled together more than their own rates explain?
-- Reads: lot_sockets, mapped_sockets

-- With --scheduler, workers make the draws, and cluster/null_tests.sql has already made this table.
CREATE TEMP TABLE IF NOT EXISTS null_tests AS
SELECT 'overall' AS null_model, *
FROM curveball_pvalue('mapped_sockets', draws := $draws, trades := $trades, seed := $seed)
UNION ALL
SELECT 'within lots', *
FROM curveball_pvalue('lot_sockets', draws := $draws, trades := $trades, seed := $seed, strata := 'lot');

CREATE OR REPLACE TABLE curveball_tests AS
FROM null_tests
WHERE n_rows > 0
ORDER BY null_model, statistic, slice_a, slice_b;

DROP TABLE null_tests;

COMMENT ON TABLE curveball_tests IS
    'One row per null model and statistic: the maps against random ones with the same row and column sums.';
COMMENT ON COLUMN curveball_tests.null_model IS
    'overall, or within lots, which also keeps each lot''s slice rates. The second needs several lots.';
COMMENT ON COLUMN curveball_tests.statistic IS
    'mean_gap, the mean distance between two disabled slices of a socket, or pair.';
COMMENT ON COLUMN curveball_tests.slice_a IS 'The lower slice of a pair.';
COMMENT ON COLUMN curveball_tests.slice_b IS 'The higher slice of a pair.';
COMMENT ON COLUMN curveball_tests.observed IS
    'The statistic in the data. For a pair, the sockets that lack both slices.';
COMMENT ON COLUMN curveball_tests.null_mean IS 'Its mean under the null.';
COMMENT ON COLUMN curveball_tests.null_sd IS 'Its standard deviation under the null.';
COMMENT ON COLUMN curveball_tests.z IS 'observed less null_mean, over null_sd.';
COMMENT ON COLUMN curveball_tests.p_value IS 'Lower-tailed for mean_gap, two-sided for a pair.';
COMMENT ON COLUMN curveball_tests.p_familywise IS 'A pair''s p-value, corrected for testing all pairs.';
COMMENT ON COLUMN curveball_tests.n_rows IS 'The sockets with a map.';
COMMENT ON COLUMN curveball_tests.draws IS 'The matrices drawn.';
COMMENT ON COLUMN curveball_tests.trades IS 'The global trades behind each draw.';
COMMENT ON COLUMN curveball_tests.seed IS 'The seed of the draws.';
COMMENT ON COLUMN curveball_tests.status IS 'ok, or why the row needs care.';
COMMENT ON COLUMN curveball_tests.critical_z IS 'The |z| that a pair needs for a p_familywise of 0.05.';
