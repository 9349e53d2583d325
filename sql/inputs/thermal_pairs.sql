-- One row per month, socket and pair of cores, as residual_corr gives them.
-- Reads: nothing
CREATE OR REPLACE VIEW work.thermal_pairs AS
SELECT year_month::VARCHAR AS year_month, as_node(node) AS node, socket::INTEGER AS socket, core_a::INTEGER AS core_a,
    core_b::INTEGER AS core_b, r::DOUBLE AS r, n_rows::BIGINT AS n_rows, status::VARCHAR AS status
FROM (
    FROM stored('thermal')
    UNION ALL BY NAME
    SELECT NULL AS year_month, NULL AS socket, NULL AS core_a, NULL AS core_b, NULL AS r, NULL AS n_rows, NULL AS status
    WHERE false
);
