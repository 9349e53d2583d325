-- One row per group of figures: does a die's map change its monthly hazard of being pulled?
-- A hazard ratio's `_draws` counts the redrawn sets of racks on which the fit has a maximum.
-- Reads: hazard_subjects, lifetimes
CREATE OR REPLACE TABLE work.hazard_figures AS
WITH fit AS MATERIALIZED (
    SELECT names, unnest(harvest_hazard_fit(
        list({id: die, cluster: rack, entry: entry_month, exit: exit_month, failed: pulled, covariates: covariates}),
        draws := $hazard_draws, seed := $seed
    ))
    FROM hazard_subjects
    GROUP BY names
),
hazard_ratios AS (
    SELECT unnest(names) AS name, unnest(estimates) AS estimate, unnest(draw) AS redrawn
    FROM (SELECT names, estimates, unnest(draws) AS draw FROM fit)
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
GROUP BY name, estimate;
