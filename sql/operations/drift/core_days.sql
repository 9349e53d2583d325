-- One row per core and day: the low and the high end of its offset, which is its temperature less its socket's median.
-- A job warms a core only while it runs, so the low end is the core at rest. A drift moves both ends.
-- `die_id` is NULL on a day that does not show one die, such as the day of a replacement.
-- Reads: core_means, dies
CREATE OR REPLACE TABLE work.core_days AS
WITH offsets AS (
    SELECT *, round(degrees - median(degrees) OVER (PARTITION BY node, socket, timestamp), 6) AS offset_degrees FROM core_means
),
days AS (
    SELECT
        node, socket, core, timestamp::DATE AS day, min(timestamp) AS first_step, max(timestamp) AS last_step, count(*) AS steps,
        quantile_cont(offset_degrees, $drift_quantile) AS low, quantile_cont(offset_degrees, 1 - $drift_quantile) AS high
    FROM offsets
    GROUP BY ALL
)
SELECT days.*, die_id, valid_from AS stay_start
FROM days
LEFT JOIN dies ON dies.node = days.node AND dies.socket = days.socket AND day BETWEEN valid_from AND valid_to;
