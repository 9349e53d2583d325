-- One row per lag, in global trades: how much of the mean gap one long chain remembers.
-- Reads: mapped_sockets
CREATE OR REPLACE TABLE work.autocorrelation AS
WITH trace AS (
    SELECT step, mean_gap
    FROM curveball_trace('mapped_sockets', steps := $mixing_steps, burn_in := $mixing_burn_in, seed := $seed)
)
SELECT lag, corr(earlier.mean_gap, later.mean_gap ORDER BY earlier.step) AS correlation
FROM trace AS earlier
CROSS JOIN unnest([1, 2, 5, 10]) AS lags(lag)
JOIN trace AS later ON later.step = earlier.step + lag
GROUP BY lag;
