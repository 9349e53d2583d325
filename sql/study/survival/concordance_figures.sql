-- One row per group of figures: do maps tell which dies of unseen racks will be pulled first?
-- Reads: hazard_subjects
CREATE OR REPLACE TABLE work.concordance_figures AS
WITH runs(permuted, times) AS (
    VALUES (false, $concordance_partitions), (true, $concordance_permutations)
),
-- harvest_concordance works out each map's rarity anew, from the training dies alone.
cohort AS (
    SELECT list({
        id: die, cluster: rack, entry: entry_month, exit: exit_month, failed: pulled,
        covariates: list_filter(covariates, lambda value, place: names[place] <> 'rarity'), kind: map_number
    }) AS subjects
    FROM hazard_subjects
),
validations AS MATERIALIZED (
    SELECT permuted, harvest_concordance(
        subjects, folds := $concordance_folds, permuted := permuted, draws := times, seed := $seed
    ) AS draws
    FROM cohort, runs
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
    SELECT unnest(harvest_bootstrap(list(sums), draws := $rate_draws, seed := $seed)) AS sums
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
