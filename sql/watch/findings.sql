-- One row per thing that an operator should hear of, as the record stands: each incident, and each spell of collector trouble.
-- `topic` groups the kinds that one incident may pass through as more days arrive.
-- Reads: incidents, dies, current_sockets, socket_days, fleet_day
CREATE OR REPLACE TABLE work.findings AS
WITH of_sockets AS (
    SELECT
        CASE
            WHEN kind IN ('silent socket', 'silent node', 'collector outage') THEN 'silence'
            WHEN kind IN ('map change', 'unmatched OS departure') THEN kind
            ELSE 'cores'
        END AS topic,
        incidents.node, incidents.socket, kind, first_day, last_day, cores, os_cpus,
        CASE
            WHEN topic = 'silence' THEN if(last_seen > last_day, 'over', 'open')
            WHEN coalesce(outcome, 'unresolved') = 'unresolved' THEN 'open'
            WHEN outcome = 'replaced' AND arrival = 'moved' THEN 'moved'
            ELSE outcome
        END AS state,
        CASE WHEN topic <> 'silence' THEN next_clean_day END AS next_clean_day,
        dies.die_id, dies.disabled_cores, from_node, from_socket, ambiguous
    FROM incidents
    LEFT JOIN current_sockets USING (node, socket)
    LEFT JOIN dies ON dies.node = incidents.node AND dies.socket = incidents.socket AND first_clean_day = next_clean_day
        AND outcome IN ('replaced', 'relabelled')
),
troubled_days AS (
    SELECT reason AS kind, day, list_distinct(flatten(list(DISTINCT missing_cores))) AS cores,
        day - (row_number() OVER (PARTITION BY reason ORDER BY day))::INTEGER AS spell
    FROM socket_days
    WHERE reason IN ('missing metric', 'renumbered')
    GROUP BY reason, day
)
FROM of_sockets
UNION ALL BY NAME
SELECT kind AS topic, kind, min(troubled_days.day) AS first_day, max(troubled_days.day) AS last_day,
    list_sort(list_distinct(flatten(list(cores)))) AS cores, if(last_day < max(fleet_day.day), 'over', 'open') AS state
FROM troubled_days, fleet_day
GROUP BY kind, spell
UNION ALL BY NAME
SELECT 'no data' AS topic, 'no data' AS kind, day + 1 AS first_day, $today::DATE AS last_day, 'open' AS state
FROM fleet_day
WHERE $today::DATE - day > $stale_days;
