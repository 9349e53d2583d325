-- One row per figure.
-- Reads: power_nodes
CREATE OR REPLACE TABLE power_figures AS
WITH figures AS (
    SELECT
        count(*) AS nodes,
        sum(readings) AS readings,
        sum(zero_readings) AS zero_readings,
        count_if(zero_readings > 0) AS nodes_with_zero_readings,
        min(min_power) AS min_power,
        max(max_power) AS max_power,
        count(*) FILTER (lazy) AS lazy_nodes,
        avg(lazy::INTEGER) AS lazy_share
    FROM power_nodes
)
SELECT figure, value
FROM (SELECT COLUMNS(*)::DOUBLE FROM figures) UNPIVOT INCLUDE NULLS (value FOR figure IN (COLUMNS(*)))
ORDER BY figure;

COMMENT ON TABLE power_figures IS 'One row per figure about the power of the whole fleet.';
COMMENT ON COLUMN power_figures.figure IS 'Its name. Only zero_readings and the counts of nodes include readings of 0 W.';
COMMENT ON COLUMN power_figures.value IS 'A count, a share or watts.';
