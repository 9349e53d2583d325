-- One row per node and wattage.
-- Reads: nothing

CREATE OR REPLACE TABLE work.power_counts AS
SELECT node, value AS watts, count(*) AS readings
FROM archive_samples('total_power')
WHERE isfinite(value)
GROUP BY ALL;
