-- One row: the null of the mean gap from the classic sampler, which trades one pair of sockets at a time.
-- Reads: curveball_tests, mapped_sockets

-- A table function takes constants only.
SET VARIABLE sequential_trades = (SELECT greatest(count(*), 1) * $sequential_trades_per_socket FROM mapped_sockets);

CREATE OR REPLACE TABLE work.sequential_null AS
WITH sequential AS (
    SELECT ordered_avg(mean_gap) AS mean, ordered_sd(mean_gap) AS sd, count(mean_gap) AS draws
    FROM curveball_trace(
        'mapped_sockets', sampler := 'sequential', steps := $sequential_draws, thin := $sequential_trades,
        burn_in := $sequential_trades, seed := $seed
    )
)
-- Both differences are in Monte-Carlo standard errors.
SELECT
    mean, sd,
    (mean - null_mean) / (null_sd * sqrt(1 / sequential.draws + 1 / global.draws)) AS mean_z,
    (sd - null_sd) / (null_sd * sqrt(0.5 / sequential.draws + 0.5 / global.draws)) AS sd_z
FROM sequential, curveball_tests AS global
WHERE null_model = 'overall' AND statistic = 'mean_gap' AND null_sd > 0;
