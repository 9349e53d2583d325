-- One row per node and day with a boot time, in Unix seconds. `flagged` says that the boot time changed during
-- that day, or since the node's last recorded day.
-- Reads: node_days
CREATE OR REPLACE TABLE work.boot_days AS
SELECT node, day, boot_min, boot_max, boot_n,
    coalesce(boot_ndistinct > 1 OR boot_max <> lag(boot_max) OVER (PARTITION BY node ORDER BY day), false) AS flagged
FROM node_days
WHERE isfinite(boot_max);
