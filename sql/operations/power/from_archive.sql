-- One row per node and wattage.
-- Reads: nothing
.read operations/common/data_files.sql

CREATE OR REPLACE TABLE work.power_counts AS
SELECT node, value AS watts, count(*) AS readings
FROM archive_samples('total_power')
WHERE isfinite(value)
GROUP BY ALL;
