-- One row per run of days on which a node's OS showed too few CPUs, with the cores whose sensors fell silent meanwhile.
-- Reads: boot_days, channel, fading_days, irregular_days, os_counts, racks, socket_days, stays
CREATE OR REPLACE TABLE os_departures AS
WITH low_days AS (
    SELECT node, day, min(cpus) AS cpus, max(expected_cpus) AS expected_cpus,
        day - (row_number() OVER (PARTITION BY node ORDER BY day))::INTEGER AS run
    FROM os_counts SEMI JOIN racks USING (node)
    WHERE cpus < expected_cpus AND (SELECT state = 'open' FROM channel)
    GROUP BY node, day
),
runs AS (
    SELECT node, min(day) AS first_day, max(day) AS last_day, min(cpus) AS os_cpus,
        max(expected_cpus - cpus) / $threads_per_core AS implied_cores, max(expected_cpus) AS expected_cpus
    FROM low_days
    GROUP BY node, run
),
-- The active cores of each socket's die before the run.
baselines AS (
    SELECT node, socket, runs.first_day, runs.last_day, arg_max(cores, stays.first_day) AS baseline
    FROM runs JOIN stays USING (node)
    WHERE stays.first_day < runs.first_day
    GROUP BY node, socket, runs.first_day, runs.last_day
),
-- A sensor that was already silent the day before, while the OS had all its CPUs, cannot explain the missing CPUs.
dropouts AS (
    SELECT node, socket, day + 1 AS first_day, silent_cores AS dropped FROM irregular_days WHERE cause = 'sensor dropout'
),
losses AS (
    SELECT node, socket, first_day,
        united_cores(CASE
            WHEN active_cores(pattern) <> baseline THEN cores_without(silent_among(baseline, pattern), coalesce(dropped, []))
            -- A core that stops during the first day is not silent yet.
            WHEN day = first_day THEN fading_days.cores
        END) AS lost_cores
    FROM baselines
    LEFT JOIN dropouts USING (node, socket, first_day)
    JOIN socket_days AS days USING (node, socket)
    LEFT JOIN fading_days USING (node, socket, day)
    WHERE day BETWEEN first_day AND last_day AND reason IN ('too few cores', 'undersampled')
        AND list_has_all(baseline, active_cores(pattern)) AND n_cores >= $loss_min_share * expected_cores
    GROUP BY node, socket, first_day
),
matches AS (
    SELECT node, first_day, min(socket) AS socket, min(lost_cores) AS lost_cores
    FROM losses JOIN runs USING (node, first_day)
    -- The match must be the only one: a socket with even more silent cores could hold the lost ones too.
    WHERE len(lost_cores) >= implied_cores
    GROUP BY node, first_day
    HAVING count(*) = 1 AND bool_and(len(lost_cores) = implied_cores)
)
SELECT runs.* EXCLUDE (expected_cpus), socket IS NOT NULL AS matched, socket, lost_cores,
    array_to_string(lost_cores, ' ') AS lost_cores_text, flagged AS rebooted, expected_cpus
FROM runs
LEFT JOIN matches USING (node, first_day)
LEFT JOIN boot_days ON boot_days.node = runs.node AND boot_days.day = first_day
ORDER BY runs.node, first_day;

COMMENT ON TABLE os_departures IS 'One row per run of consecutive days on which a node''s OS showed too few logical CPUs.';
COMMENT ON COLUMN os_departures.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN os_departures.first_day IS 'The run''s first day.';
COMMENT ON COLUMN os_departures.last_day IS 'The run''s last day.';
COMMENT ON COLUMN os_departures.os_cpus IS 'The fewest logical CPUs in the run.';
COMMENT ON COLUMN os_departures.implied_cores IS 'The cores that the missing CPUs amount to.';
COMMENT ON COLUMN os_departures.matched IS 'Whether exactly one socket''s sensors lost exactly that many cores.';
COMMENT ON COLUMN os_departures.socket IS 'That socket.';
COMMENT ON COLUMN os_departures.lost_cores IS 'The cores that it lost, ascending.';
COMMENT ON COLUMN os_departures.lost_cores_text IS 'The same, separated by spaces, for tools without lists.';
COMMENT ON COLUMN os_departures.rebooted IS 'Whether the boot time changed on the first day. NULL without a record.';
COMMENT ON COLUMN os_departures.expected_cpus IS 'The logical CPUs of the node''s dies when they are whole.';
