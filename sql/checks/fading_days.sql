-- One row per socket-day on which all cores report, and all but a few are fully sampled. `faded` says that those
-- few fall well short of the best core, as when they stop during the day. This needs no data from the OS.
-- Reads: presence, socket_days
CREATE OR REPLACE TEMP TABLE uneven_days AS
SELECT node, socket, day, max_n, threshold_n
FROM socket_days
-- n_full is NULL where the source did not count each core.
WHERE reason = 'undersampled' AND max_n > threshold_n AND coalesce(n_cores - n_full, 1) BETWEEN 1 AND $fade_cores;

-- As a constant, so that the scan of the daily counts drops the fully sampled rows at once.
SET VARIABLE most_lagging_samples = (SELECT max(threshold_n) FROM uneven_days);

CREATE OR REPLACE TABLE work.fading_days AS
-- Only the daily counts say which cores those are.
WITH lagging AS (
    -- The timing of the polls alone can cost a core two samples.
    SELECT node, socket, day, list_sort(list(core)) AS cores, max(n) < least($fade_share * max_n, max_n - 2) AS faded
    FROM presence JOIN uneven_days USING (node, socket, day)
    WHERE n BETWEEN 1 AND getvariable('most_lagging_samples') AND n <= threshold_n
    GROUP BY node, socket, day, max_n
    HAVING count(*) <= $fade_cores
),
-- The days on which the collector stops or resumes a metric look the same, and are left out.
outage_edges AS (
    SELECT node, socket, unnest([day - 1, day + 1]) AS day FROM socket_days WHERE reason = 'missing metric'
)
FROM lagging ANTI JOIN outage_edges USING (node, socket, day)
-- So are cores that fade on three nodes at once.
QUALIFY count(DISTINCT node) OVER (PARTITION BY day, cores) < 3;

RESET VARIABLE most_lagging_samples;
