-- One row per socket-day on which all cores report, and all but a few are fully sampled. `faded` says that those
-- few fall well short of the best core, as when they stop during the day. This needs no data from the OS.
-- Reads: presence, socket_days
CREATE OR REPLACE TABLE work.fading_days AS
WITH days AS (
    SELECT node, socket, day, max_n, expected_n
    FROM socket_days
    WHERE reason = 'undersampled' AND is_full(max_n, expected_n)
),
lagging AS (
    -- Jitter alone can take two samples from a core.
    SELECT node, socket, day, list_sort(list(core)) AS cores, max(n) < least($fade_share * max_n, max_n - 2) AS faded
    FROM presence JOIN days USING (node, socket, day)
    WHERE n > 0 AND NOT is_full(n, expected_n)
    GROUP BY node, socket, day, max_n
    HAVING count(*) <= $fade_cores
),
-- A metric that the collector stops or resumes during a day fades too.
outage_edges AS (
    SELECT node, socket, unnest([day - 1, day + 1]) AS day FROM socket_days WHERE reason = 'missing metric'
)
FROM lagging ANTI JOIN outage_edges USING (node, socket, day)
QUALIFY count(DISTINCT node) OVER (PARTITION BY day, cores) < 3;
