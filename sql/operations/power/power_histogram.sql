-- One row per node and wattage above 0.
-- Reads: power_counts
CREATE OR REPLACE TABLE power_histogram AS
SELECT node, watts, sum(readings)::BIGINT AS readings
FROM power_counts
WHERE watts > 0 AND readings > 0
GROUP BY node, watts
ORDER BY node, watts;

COMMENT ON TABLE power_histogram IS 'One row per node and wattage: how often it was read. Readings of 0 W are left out.';
COMMENT ON COLUMN power_histogram.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN power_histogram.watts IS 'The node''s total power.';
COMMENT ON COLUMN power_histogram.readings IS 'The number of readings.';
