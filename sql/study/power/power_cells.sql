-- One row per rack, month, state of the power sensors and feature of a map: the sums that a regression needs.
-- Its data are the differences between sockets 0 and 1, 2 and 3, and so on, on each day after commissioning.
-- The two share a node's load and air, which the difference cancels.
-- Reads: frozen_power, node_days, power_days, racks, socket_days, stays
CREATE OR REPLACE TABLE work.power_cells AS
WITH active AS (
    SELECT *, cores_without(range(die_slice_count()), disabled_slices) AS slices FROM stays
),
features AS (
    SELECT node, socket, first_day, last_day, list_avg(slices) AS mean_index, adjacent_pairs(slices) AS adjacent,
        len(list_filter(slices, lambda slice: slice < die_slice_count() / 2)) AS lower_half
    FROM active
),
pairs AS MATERIALIZED (
    SELECT node, rack, even.socket,
        greatest(even.first_day, odd.first_day) AS opens, least(even.last_day, odd.last_day) AS closes,
        even.mean_index - odd.mean_index AS mean_index, even.adjacent - odd.adjacent AS adjacent,
        even.lower_half - odd.lower_half AS lower_half,
        (node, even.socket) IN (SELECT (node, socket - socket % 2) FROM frozen_power) AS ever_frozen
    FROM features AS even JOIN features AS odd USING (node) JOIN racks USING (node)
    WHERE even.socket % 2 = 0 AND odd.socket = even.socket + 1
),
-- Days within a stay on which other cores report than the die's.
off_map_days AS (
    SELECT node, socket - socket % 2 AS socket, day
    FROM socket_days AS days JOIN stays USING (node, socket)
    WHERE NOT clean AND day BETWEEN first_day AND last_day AND days.pattern <> stays.pattern
),
frozen_days AS (
    SELECT DISTINCT node, socket - socket % 2 AS socket, true AS frozen,
        first_day + unnest(range(last_day - first_day + 1))::INTEGER AS day
    FROM frozen_power
),
differences AS (
    SELECT node, socket - socket % 2 AS socket, day,
        max(if(socket % 2 = 0, mean, NULL)) - max(if(socket % 2 = 1, mean, NULL)) AS watts
    FROM power_days
    WHERE is_steady(day)
    GROUP BY ALL
),
node_pairs AS NOT MATERIALIZED (
    SELECT
        rack, date_diff('month', DATE '1970-01-01', day) AS month, ever_frozen, frozen IS NOT NULL AS frozen, watts,
        mean_index, adjacent AS adjacent_pairs, lower_half, cpu_user_mean, load_one_mean, ambient_mean
    FROM differences
    JOIN pairs USING (node, socket)
    JOIN node_days USING (node, day)
    ANTI JOIN off_map_days USING (node, socket, day)
    LEFT JOIN frozen_days USING (node, socket, day)
    WHERE day BETWEEN opens AND closes
        AND isfinite(watts + cpu_user_mean + load_one_mean + ambient_mean + cpu_speed_mean)
)
SELECT
    rack, month, ever_frozen, frozen, feature, count(*) AS days, min(value) AS lowest, max(value) AS highest,
    harvest_cross_products(response := watts, regressors := [value, cpu_user_mean, load_one_mean, ambient_mean])
        AS products
FROM node_pairs UNPIVOT (value FOR feature IN (mean_index, adjacent_pairs, lower_half))
GROUP BY rack, month, ever_frozen, frozen, feature;
