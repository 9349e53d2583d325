-- One row per group of figures: how often cores are lost, by the OS's account and by the BMC's.
-- Reads: episodes, guard_episodes, os_counts, os_departures, steady_sockets
CREATE OR REPLACE TEMP MACRO loss_rate(name, events, years) AS with_limits(
    name || '_per_10000_socket_years', events, harvest_poisson_limits(events, getvariable('confidence')),
    quotient(1e4, years)
);

CREATE OR REPLACE TABLE work.loss_figures AS
WITH os AS (
    SELECT *, node IN (SELECT node FROM steady_sockets) AS is_compute FROM os_counts
),
os_totals AS (
    SELECT count(DISTINCT node) AS nodes,
        quotient(100 * sum(n) FILTER (cpus = expected_cpus), sum(n)) AS whole,
        quotient(100 * sum(n) FILTER (is_compute AND cpus = expected_cpus), sum(n) FILTER (is_compute)) AS whole_compute,
        in_years($sockets * count(DISTINCT (node, day)) FILTER (is_compute AND is_steady(day))) AS years
    FROM os
),
departures AS (
    SELECT count(*) AS seen, count(*) FILTER (matched) AS agreed, count(*) FILTER (matched AND rebooted) AS at_boot,
        count(*) FILTER (matched AND is_steady(first_day)) AS steady
    FROM os_departures
),
guards AS (
    SELECT count(*) AS seen, count(*) FILTER (is_steady(first_day)) AS steady,
        (SELECT in_years(sum(clean_days)) FROM steady_sockets) AS years
    FROM guard_episodes
)
SELECT map_concat(loss_rate('os_departures', steady, years), MAP {
    'os_nodes': nodes, 'os_samples_whole_percent': whole, 'os_samples_whole_percent_compute_nodes': whole_compute,
    'os_socket_years': years, 'os_departures': seen, 'os_departures_matched': agreed,
    'os_departures_matched_at_a_boot': at_boot
}) AS figures
FROM os_totals, departures
WHERE nodes > 0
UNION ALL
SELECT map_concat(
    loss_rate('guard_episodes', steady, years),
    MAP {'guard_episodes': seen, 'guard_episodes_steady': steady, 'guard_socket_years': years}
)
FROM guards
UNION ALL
SELECT MAP {
    'core_loss_episodes': count(*) FILTER (is_loss(kind)),
    'core_loss_episodes_confirmed': count(*) FILTER (kind = 'core loss'),
    'fading_days': coalesce(sum(faded_days), 0),
    'fading_days_in_core_losses': coalesce(sum(faded_days) FILTER (is_loss(kind)), 0)
}
FROM episodes;
