-- One row per node.
-- Reads: power_counts, power_histogram
CREATE OR REPLACE TABLE power_nodes AS
WITH cumulative AS (
    SELECT
        *, sum(readings) OVER (PARTITION BY node ORDER BY watts) AS so_far, sum(readings) OVER (PARTITION BY node) AS total
    FROM power_histogram
),
ranges AS (
    SELECT
        node, min(watts) AS min_power, min(watts) FILTER (2 * so_far > total) AS median_power, max(watts) AS max_power
    FROM cumulative
    GROUP BY node
),
totals AS (
    SELECT node, sum(if(watts > 0, readings, 0))::BIGINT AS readings, sum(if(watts > 0, 0, readings))::BIGINT AS zero_readings
    FROM power_counts
    GROUP BY node
)
SELECT *, median_power < $lazy_watts AS lazy
FROM totals
LEFT JOIN ranges USING (node)
ORDER BY node;

COMMENT ON TABLE power_nodes IS 'One row per node: its power model. A node that only ever read 0 W has none.';
COMMENT ON COLUMN power_nodes.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN power_nodes.readings IS 'Readings above 0 W, which the model rests on.';
COMMENT ON COLUMN power_nodes.zero_readings IS 'Readings of 0 W or less, which were dropped.';
COMMENT ON COLUMN power_nodes.min_power IS 'The lowest reading, in watts.';
COMMENT ON COLUMN power_nodes.median_power IS 'The lowest wattage whose cumulative count exceeds half the total.';
COMMENT ON COLUMN power_nodes.max_power IS 'The highest reading.';
COMMENT ON COLUMN power_nodes.lazy IS 'Whether the median is below lazy_watts.';
