-- One row a group of figures: does a die's map change the power that its socket draws?
-- Each feature is fitted alone beside the node's load, air and month. Its effect is its slope over its range.
CREATE OR REPLACE TEMP TABLE power_figures AS
WITH samples AS (
    SELECT 'power' AS sample, * FROM power_cells
    UNION ALL
    SELECT 'power_without_frozen_days', * FROM power_cells WHERE NOT frozen
    UNION ALL
    SELECT 'power_without_frozen_sockets', * FROM power_cells WHERE NOT ever_frozen
),
-- The features are the first three values of the cross-products, the controls 4 to 6, and the watts 7.
features(feature, place) AS (
    VALUES ('mean_index', 1), ('adjacent_pairs', 2), ('lower_half', 3)
),
fits AS MATERIALIZED (
    SELECT sample || '_' || feature AS name, max(highest[place]) - min(lowest[place]) AS span, count(DISTINCT rack) AS racks,
        _harvest_regression(
            list({'cluster': rack::BIGINT, 'level': month, 'products': products}),
            7, [place, 4, 5, 6]::UBIGINT[], $power_draws, $seed
        ) AS fit
    FROM samples, features
    GROUP BY sample, feature, place
),
effects AS (
    SELECT name, span, slope, percentile_limits(draw[1] * span, $power_confidence) AS limits
    -- One rack redrawn is always itself, which would give an interval of no width.
    FROM (SELECT name, span, fit.estimates[1] AS slope, unnest(if(racks > 1, fit.redrawn, [NULL])) AS draw FROM fits)
    WHERE slope IS NOT NULL
    GROUP BY name, span, slope
)
SELECT map_concat(with_limits(name || '_effect_watts', slope * span, limits), MAP {
    name || '_slope': slope,
    name || '_range': span,
    name || '_equivalent': (-$power_margin < limits.low AND limits.high < $power_margin)::DOUBLE
}) AS figures
FROM effects
UNION ALL
SELECT MAP {sample || '_node_days': sum(days)} FROM samples GROUP BY sample
UNION ALL
SELECT MAP {'frozen_power_sockets': count(DISTINCT (node, socket)), 'frozen_power_socket_days': coalesce(sum(days), 0)}
FROM frozen_power
HAVING EXISTS (FROM power_days);
