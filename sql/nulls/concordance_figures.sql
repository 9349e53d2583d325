-- One row a group of figures: do maps tell which dies of unseen racks will be pulled first?
CREATE OR REPLACE TEMP TABLE concordance_figures AS
WITH runs(permuted, times) AS (
    VALUES (false, $concordance_partitions), (true, $concordance_permutations)
),
validations AS MATERIALIZED (
    SELECT permuted, _harvest_concordance(cohort, $concordance_folds, permuted, times, $seed) AS draws
    FROM cohorts, runs
    WHERE purpose = 'validation'
),
comparisons AS (
    SELECT permuted, draw, unnest(tallies, recursive := true)
    FROM (SELECT permuted, generate_subscripts(draws, 1) AS draw, unnest(draws) AS tallies FROM validations)
),
concordances AS (
    SELECT permuted, draw, quotient(sum(concordant), sum(pairs)) AS concordance FROM comparisons GROUP BY permuted, draw
),
observed AS (
    SELECT avg(concordance ORDER BY draw) AS observed FROM concordances WHERE NOT permuted
),
redrawn_racks AS (
    SELECT unnest(harvest_bootstrap(list(sums), $rate_draws, $seed)) AS sums
    FROM (SELECT [sum(concordant), sum(pairs)] AS sums FROM comparisons WHERE NOT permuted GROUP BY cluster)
)
SELECT with_limits('concordance', observed, percentile_limits(quotient(sums[1], sums[2]), $confidence))
FROM observed, redrawn_racks
GROUP BY observed
UNION ALL
SELECT MAP {'concordance_p': monte_carlo_p(concordance >= observed)}
FROM concordances, observed
WHERE permuted AND observed IS NOT NULL
GROUP BY observed;
