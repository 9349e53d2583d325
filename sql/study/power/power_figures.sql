-- One row per group of figures: does a die's map change the power that its socket draws?
-- Each feature is fitted alone beside the node's load, air and month. Its effect is its slope over its range.
-- Reads: frozen_power, mapped_sockets, power_cells, power_days
CREATE OR REPLACE TABLE work.power_figures AS
WITH samples AS (
    SELECT 'power' AS sample, * FROM power_cells
    UNION ALL
    SELECT 'power_without_frozen_days', * FROM power_cells WHERE NOT frozen
    UNION ALL
    SELECT 'power_without_frozen_sockets', * FROM power_cells WHERE NOT ever_frozen
),
fits AS MATERIALIZED (
    SELECT
        sample || '_' || feature AS name, max(highest) - min(lowest) AS span, count(DISTINCT rack) AS racks,
        harvest_regression(list({cluster: rack, level: month, products: products}), draws := $power_draws, seed := $seed)
            AS fit
    FROM samples
    GROUP BY sample, feature
),
effects AS (
    SELECT name, span, slope, percentile_limits(draw[1] * span, $power_confidence) AS limits
    -- One rack redrawn is always itself, which would give an interval of no width.
    FROM (SELECT name, span, fit.estimates[1] AS slope, unnest(if(racks > 1, fit.draws, [NULL])) AS draw FROM fits)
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
SELECT MAP {sample || '_node_days': sum(days)} FROM samples WHERE feature = 'mean_index' GROUP BY sample
UNION ALL
SELECT MAP {'frozen_power_sockets': count(DISTINCT (node, socket)), 'frozen_power_socket_days': coalesce(sum(days), 0)}
FROM frozen_power
HAVING EXISTS (FROM power_days) AND EXISTS (FROM mapped_sockets);
