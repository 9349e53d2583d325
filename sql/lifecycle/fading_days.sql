-- One row a socket-day on which all cores report, and all but a few are fully sampled.
-- `faded` needs only the BMC: those few fall well short of the best core, as when they stop during the day.
CREATE OR REPLACE TEMP TABLE fading_days AS
WITH days AS (
    SELECT node, socket, day, n_cores - n_full AS lagging, max_n
    FROM socket_days
    WHERE reason = 'undersampled' AND n_full > 0 AND n_cores - n_full <= $fade_cores
)
SELECT node, socket, day, list_sort(list(core ORDER BY n)[:lagging]) AS cores,
    list(n ORDER BY n)[lagging] < $fade_share * max_n AS faded
FROM presence JOIN days USING (node, socket, day)
WHERE n > 0
GROUP BY node, socket, day, lagging, max_n;
