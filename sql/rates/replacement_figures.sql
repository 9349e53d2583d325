-- One row per group of figures: moved dies, and replacement rates in percent per socket-year.
-- Reads: steady_sockets, traces
CREATE OR REPLACE TABLE work.replacement_figures AS
WITH exposure AS (
    SELECT rack, count(*) AS sockets, (SELECT max(last_day) - min(first_day) + 1 FROM steady_sockets) AS days
    FROM steady_sockets
    GROUP BY rack
),
counted AS (
    SELECT 'die_changes' AS name, rack FROM traces WHERE reach = 'same_day'
    UNION ALL
    SELECT 'new_dies_' || reach, rack FROM traces WHERE NOT traced
),
by_rack AS (
    SELECT name, rack, sockets, days, count(counted.rack) AS events
    FROM exposure
    CROSS JOIN unnest(['die_changes', 'new_dies_same_day', 'new_dies_in_window']) AS names(name)
    LEFT JOIN counted USING (name, rack)
    GROUP BY ALL
),
rates AS (
    SELECT name, sum(events)::BIGINT AS total, 100 / in_years(sum(sockets) * days) AS percent, days,
        harvest_bootstrap(list([events, sockets]), draws := $rate_draws, seed := $seed) AS draws
    FROM by_rack
    GROUP BY name, days
),
rack_limits AS (
    SELECT name, percentile_limits(100 * sums[1] / in_years(sums[2] * days), $confidence) AS limits
    FROM (SELECT name, days, unnest(draws) AS sums FROM rates)
    GROUP BY name
),
trades AS (
    SELECT DISTINCT reach, list_sort([{'node': node, 'socket': socket}, partner])
    FROM (SELECT reach, node, socket, unnest(traded_with) AS partner FROM traces)
)
SELECT map_concat(
    with_limits(name || '_percent', total, harvest_poisson_limits(total, $confidence), percent),
    MAP {name: total, name || '_percent_rack_low': limits.low, name || '_percent_rack_high': limits.high}
) AS figures
FROM rates JOIN rack_limits USING (name)
UNION ALL
SELECT MAP {
    'traced_' || reach: count(*) FILTER (traced),
    'traced_' || reach || '_across_nodes': count(*) FILTER (across_nodes),
    'traced_' || reach || '_by_chance': sum(traced_by_chance ORDER BY traced_by_chance),
    'reciprocal_pairs_' || reach: (SELECT count(*) FROM trades WHERE trades.reach = traces.reach),
    -- Each new die that is seen stands for q / (1 - q) more that had their forerunner's map.
    'new_dies_' || reach || '_percent_with_unseen':
        sum(quotient(1, 1 - collision) ORDER BY collision) FILTER (NOT traced) * (SELECT max(percent) FROM rates)
}
FROM traces
GROUP BY reach
UNION ALL
SELECT MAP {'same_map_chance_lot_' || lower(lot): collision} FROM traces GROUP BY lot, collision
UNION ALL
SELECT MAP {'steady_sockets': sum(sockets), 'steady_days': days, 'steady_socket_years': in_years(sum(sockets) * days)}
FROM exposure
GROUP BY days;
