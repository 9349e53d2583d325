-- One row a group of figures: does a die's map foretell that it will be pulled?
CREATE OR REPLACE TEMP TABLE survival_figures AS
WITH measures AS (
    SELECT die, unnest(map_entries(MAP {
        'adjacent_pairs': adjacent_pairs(disabled_slices),
        'spread': coalesce(list_stddev_pop(disabled_slices), 0),
        'rarity': -ln(count(*) OVER (PARTITION BY pattern) + 0.5)
    }), recursive := true)
    FROM lifetimes
),
scales AS (
    -- Rounded, so that a measure that is constant but for rounding error counts as constant.
    SELECT key, avg(value ORDER BY value) AS mean, round(stddev_pop(value ORDER BY value), 12) AS sd FROM measures GROUP BY key
),
covariates AS (
    SELECT die, key AS name, coalesce(quotient(value - mean, sd), 0) AS value FROM measures JOIN scales USING (key)
    UNION ALL
    SELECT die, 'slice_0_disabled', list_contains(disabled_slices, 0)::DOUBLE FROM lifetimes
    UNION ALL
    SELECT die, 'lot_' || lower(later.lot), (lifetimes.lot = later.lot)::DOUBLE
    FROM lifetimes, (SELECT DISTINCT lot FROM lifetimes ORDER BY lot OFFSET 1) AS later
),
subjects AS (
    SELECT die, rack, entry_month, exit_month, pulled, dense_rank() OVER (ORDER BY pattern) AS kind,
        list(name ORDER BY name) AS names,
        -- Cross-validation works out the rarity of each kind from its training dies alone.
        unnest([false, true]) AS for_validation,
        [list(value ORDER BY name), list(value ORDER BY name) FILTER (name <> 'rarity')] AS variants
    FROM lifetimes JOIN covariates USING (die)
    GROUP BY die, rack, entry_month, exit_month, pulled, pattern
),
cohorts AS MATERIALIZED (
    SELECT for_validation, names, list({
        'id': die, 'cluster': rack::BIGINT, 'entry': entry_month::UBIGINT, 'exit': exit_month::UBIGINT, 'failed': pulled,
        'covariates': variants[1 + for_validation::INTEGER], 'kind': kind
    }) AS cohort
    FROM subjects
    GROUP BY for_validation, names
    HAVING bool_or(pulled) AND count(DISTINCT rack) > 1
),
fit AS MATERIALIZED (
    SELECT names, unnest(_harvest_hazard(cohort, $hazard_draws, $seed)) FROM cohorts WHERE NOT for_validation
),
hazard_ratios AS (
    SELECT unnest(names) AS name, unnest(estimates) AS estimate, unnest(draw) AS redrawn
    FROM (SELECT names, estimates, unnest(redrawn) AS draw FROM fit)
),
comparisons AS MATERIALIZED (
    SELECT permuted, draw, unnest(tallies, recursive := true)
    FROM (
        SELECT permuted, generate_subscripts(draws, 1) AS draw, unnest(draws) AS tallies
        FROM (
            SELECT permuted, _harvest_concordance(cohort, $concordance_folds, permuted, times, $seed) AS draws
            FROM cohorts, (VALUES (false, $concordance_partitions), (true, $concordance_permutations)) AS runs(permuted, times)
            WHERE for_validation
        )
    )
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
SELECT MAP {
    'survival_dies': count(*)::DOUBLE,
    'survival_dies_pulled': count(*) FILTER (pulled),
    'survival_die_months': sum(exit_month - entry_month + 1)
} AS figures
FROM lifetimes
HAVING count(*) > 0
UNION ALL
SELECT map_concat(
    with_limits('hazard_ratio_' || name, exp(estimate), percentile_limits(exp(redrawn), $confidence)),
    MAP {'hazard_ratio_' || name || '_draws': count(redrawn)::DOUBLE}
)
FROM hazard_ratios
WHERE estimate IS NOT NULL
GROUP BY name, estimate
UNION ALL
SELECT with_limits('concordance', observed, percentile_limits(quotient(sums[1], sums[2]), $confidence))
FROM observed, redrawn_racks
GROUP BY observed
UNION ALL
SELECT MAP {'concordance_p': monte_carlo_p(concordance >= observed)}
FROM concordances, observed
WHERE permuted AND observed IS NOT NULL
GROUP BY observed;
