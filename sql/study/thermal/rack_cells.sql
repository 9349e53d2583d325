-- One row per month, rack and pair of cores: the sum of its sockets' correlations.
-- Other months than the matrix's keep only neighbouring cores.
-- Reads: matrix_month, socket_correlations
CREATE OR REPLACE TABLE work.rack_cells AS
SELECT year_month, rack, core_a, core_b, ordered_sum(r) AS total, count(*) AS sockets
FROM socket_correlations
WHERE core_b = core_a + 1 OR year_month = (FROM matrix_month)
GROUP BY ALL;
