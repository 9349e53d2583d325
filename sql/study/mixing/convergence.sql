-- One row: Gelman and Rubin's R-hat for the mean gap, over chains from the data and from the greedy maps.
-- Reads: greedy_maps, mapped_sockets
CREATE OR REPLACE TABLE work.convergence AS
WITH traces AS (
    SELECT 'data' AS start, * FROM curveball_trace(
        'mapped_sockets', chains := $rhat_chains, steps := $rhat_steps, thin := $trades, burn_in := $rhat_burn_in,
        seed := xor($seed, 1)
    )
    UNION ALL
    SELECT 'greedy', * FROM curveball_trace(
        'greedy_maps', chains := $rhat_chains, steps := $rhat_steps, thin := $trades, burn_in := $rhat_burn_in,
        seed := xor($seed, 2)
    )
),
chains AS (
    SELECT ordered_avg(mean_gap) AS mean, ordered_sd(mean_gap) ^ 2 AS variance FROM traces GROUP BY start, chain
),
greedy_gaps AS (
    SELECT b - a AS gap
    FROM greedy_maps, unnest(disabled_slices) AS lower(a), unnest(disabled_slices) AS higher(b)
    WHERE a < b
)
SELECT
    sqrt(1 - 1 / $rhat_steps + ordered_sd(mean) ^ 2 / nullif(ordered_avg(variance), 0)) AS rhat,
    (SELECT avg(gap) FROM greedy_gaps) AS greedy_gap
FROM chains;
