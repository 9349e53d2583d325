-- One row per group of figures: how many maps never change, and how well earlier maps forecast later days.
-- Reads: clean_runs
CREATE OR REPLACE TABLE work.stability_figures AS
WITH runs AS (
    SELECT *, last_day - first_day + 1 AS clean_days,
        least(greatest($holdout_from::DATE - first_day, 0), clean_days) AS training_days
    FROM clean_runs
),
socket_maps AS (
    SELECT node, socket, sum(training_days) AS training, sum(clean_days - training_days) AS held_out,
        bool_or(is_steady(last_day)) AS steady, min(first_day) AS first_day,
        max(first_day) FILTER (training_days > 0) AS last_training_run
    FROM runs
    GROUP BY node, socket, pattern
),
sockets AS (
    SELECT count(*) AS maps, count(*) FILTER (steady) AS steady_maps, sum(training) > 0 AS trained, sum(held_out) AS days,
        first(held_out ORDER BY training DESC, first_day) AS modal_hits, arg_max(held_out, last_training_run) AS latest_hits
    FROM socket_maps
    GROUP BY node, socket
),
constancy AS (
    SELECT count(*) AS mapped, count(*) FILTER (maps = 1) AS constant,
        count(*) FILTER (steady_maps = 1) AS steady
    FROM sockets
)
SELECT map_concat(
    with_limits(
        'never_changing_percent', quotient(constant, mapped), harvest_binomial_limits(constant, mapped, $confidence), 100
    ),
    MAP {'mapped_sockets': mapped::DOUBLE, 'never_changing_sockets': constant, 'never_changing_sockets_steady': steady}
) AS figures
FROM constancy
UNION ALL
SELECT MAP {
    'holdout_days': sum(days),
    'holdout_days_right': sum(modal_hits),
    'holdout_percent': 100 * sum(modal_hits) / sum(days),
    'holdout_percent_latest_map': 100 * sum(latest_hits) / sum(days),
    'holdout_sockets_missed': sum((modal_hits < days)::INTEGER)
}
FROM sockets
WHERE trained AND days > 0;
