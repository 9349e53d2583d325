-- One row per core that a listing in $data shows alive, written to $incoming as a count of one on $day.
-- A second listing of that day thus adds no sample, and the cadence stays at one per day.
-- The last statement gives the sockets whose listing does not tell every core's state and position.
-- Reads: nothing
CREATE OR REPLACE TEMP TABLE listed_cores AS
SELECT node, socket, core, state, $day::DATE AS day, file,
    bool_and(numbering = 'physical') OVER listing AS is_physical, bool_and(state <> 'unknown') OVER listing AS is_known
FROM harvest_sensors($data, cores := $cores)
WINDOW listing AS (PARTITION BY file, node, socket);

COPY (
    SELECT node, socket, core, day, 1 AS n, true AS complete, NULL::INTEGER[] AS unobserved, false AS from_readings,
        strftime(day, '%Y-%m') AS month
    FROM listed_cores
    WHERE is_physical AND is_known AND state = 'present'
) TO ($incoming || '/daily') (FORMAT parquet, PARTITION_BY month, APPEND);

SELECT DISTINCT file, node, socket, is_physical FROM listed_cores WHERE NOT (is_physical AND is_known) ORDER BY ALL;
