-- One row a node and wattage.
.read operations/common/archive.sql

CREATE OR REPLACE TEMP TABLE power_counts AS
SELECT node, value AS watts, count(*) AS readings
FROM archive_samples('total_power')
WHERE isfinite(value)
GROUP BY ALL;
