-- One row per die: the hazard model's subject, with its covariates in the order of `names`.
-- A fleet with one rack, or in which no die was pulled, has none.
-- Reads: lifetimes
CREATE OR REPLACE TABLE work.hazard_subjects AS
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
    SELECT key, avg(value ORDER BY value) AS mean, round(stddev_pop(value ORDER BY value), 12) AS sd
    FROM measures
    GROUP BY key
),
covariates AS (
    SELECT die, key AS name, coalesce(quotient(value - mean, sd), 0) AS value FROM measures JOIN scales USING (key)
    UNION ALL
    SELECT die, 'slice_0_disabled', list_contains(disabled_slices, 0)::DOUBLE FROM lifetimes
    UNION ALL
    SELECT die, 'lot_' || lower(later.lot), (lifetimes.lot = later.lot)::DOUBLE
    FROM lifetimes, (SELECT DISTINCT lot FROM lifetimes ORDER BY lot OFFSET 1) AS later
),
listed AS (
    SELECT die, list(name ORDER BY name) AS names, list(value ORDER BY name) AS covariates FROM covariates GROUP BY die
)
SELECT die, rack, entry_month, exit_month, pulled, names, covariates, dense_rank() OVER (ORDER BY pattern) AS map_number
FROM listed JOIN lifetimes USING (die)
WHERE (SELECT bool_or(pulled) AND count(DISTINCT rack) > 1 FROM lifetimes);
