-- One row per incident, by node and date. A lost core and the repair that ends it share a row.
-- Reads: boot_days, dies, episodes, os_departures, racks, silences, transitions
CREATE OR REPLACE TABLE incidents AS
WITH happenings AS (
    SELECT node, socket, kind, first_day, last_day, cores, os_cpus, next_clean_day, is_another_die, concat_ws('; ',
        CASE len(cores) WHEN 0 THEN 'cores unknown' WHEN 1 THEN 'core ' ELSE 'cores ' END || array_to_string(cores, ', '),
        CASE WHEN faded_days > 0 THEN 'samples stopped during a day' END,
        CASE WHEN silent_days > 0 THEN format('silent on {} day(s)', silent_days) END,
        format('the OS showed {} of {} CPUs', os_cpus, expected_cpus) || if(os_matched, ', which matches', ''),
        CASE WHEN kind = 'suspected core loss' THEN 'no OS count confirms it, so the sensor may be at fault' END
    ) AS evidence
    FROM episodes
    UNION ALL BY NAME
    SELECT node, socket, kind, first_day, last_day, next_clean_day,
        concat(format('no sample on {} day(s)', days), format('; {} other node(s) fell silent that day', nullif(other_nodes, 0)))
            AS evidence
    FROM silences
    -- A silence during which the die was changed is part of that change.
    ANTI JOIN (SELECT node, socket, day_after AS next_clean_day FROM transitions) USING (node, socket, next_clean_day)
    UNION ALL BY NAME
    SELECT node, 'unmatched OS departure' AS kind, first_day, last_day, os_cpus,
        format('the OS showed {} of {} CPUs, which no one socket''s sensors account for', os_cpus, expected_cpus) AS evidence
    FROM os_departures
    WHERE NOT matched
    UNION ALL BY NAME
    SELECT node, socket, 'map change' AS kind, day_before + 1 AS first_day, day_after AS last_day,
        day_after AS next_clean_day
    FROM transitions
    ANTI JOIN (SELECT node, socket, next_clean_day AS day_after FROM episodes WHERE NOT is_another_die)
        USING (node, socket, day_after)
),
followed AS (
    SELECT happenings.*,
        (SELECT list(day ORDER BY day) FROM boot_days
            WHERE boot_days.node = happenings.node AND flagged
                AND day BETWEEN first_day AND coalesce(next_clean_day, last_day)) AS reboots,
        (SELECT arg_max(die_id, first_clean_day) FROM dies
            WHERE dies.node = happenings.node AND dies.socket = happenings.socket
                AND first_clean_day < first_day AND is_another_die IS NOT true) AS die_before
    FROM happenings
)
SELECT
    followed.node, racks.rack, followed.socket, kind, first_day, last_day,
    cores, array_to_string(cores, ' ') AS cores_text, os_cpus, reboots[1] AS reboot_day,
    next_clean_day, (next_clean_day - first_day)::INTEGER AS days_to_repair,
    CASE
        WHEN followed.socket IS NULL THEN NULL
        WHEN next_clean_day IS NULL THEN 'unresolved'
        WHEN die_before IS NULL THEN 'first mapped'
        WHEN class IS NULL THEN 'restored'
        WHEN class = 'RELABEL' THEN 'relabelled'
        ELSE 'replaced'
    END AS outcome,
    class, die_before, die_id AS die_after,
    concat_ws('; ',
        evidence,
        'booted on ' || array_to_string(reboots[:3], ', ') || if(len(reboots) > 3, ' and later', ''),
        CASE WHEN class IS NOT NULL THEN (
            SELECT format('no sample on {} day(s)', sum(days)::BIGINT) FROM silences
            WHERE (silences.node, silences.socket, silences.next_clean_day) = (followed.node, followed.socket, followed.next_clean_day)
        ) END,
        format('disabled slices went from {} to {}', slices_before, slices_after),
        CASE WHEN class IS NOT NULL THEN
            format('the new map {} from node {} socket {}', if(ambiguous, 'may have come', 'came'), from_node, from_socket)
        END
    ) AS evidence
FROM followed
JOIN racks USING (node)
LEFT JOIN transitions
    ON transitions.node = followed.node AND transitions.socket = followed.socket AND day_after = next_clean_day
        AND is_another_die IS NOT true
LEFT JOIN dies
    ON dies.node = followed.node AND dies.socket = followed.socket
        AND next_clean_day BETWEEN first_clean_day AND last_clean_day
ORDER BY followed.node, first_day, followed.socket, kind;

COMMENT ON TABLE incidents IS 'One row per incident. A node''s rows, by first_day, are its timeline.';
COMMENT ON COLUMN incidents.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN incidents.rack IS 'The node''s rack.';
COMMENT ON COLUMN incidents.socket IS 'The socket within the node. NULL where only the OS saw something.';
COMMENT ON COLUMN incidents.kind IS
    'core loss (the OS confirms it), suspected core loss (it does not), sensor dropout (the OS kept its CPUs), silent core (on partial days only), fading core, silent socket, silent node, collector outage (many nodes fell silent together), unmatched OS departure, or map change (with no symptom before it).';
COMMENT ON COLUMN incidents.first_day IS 'The first day with a symptom; for a map change, the day after the last clean one.';
COMMENT ON COLUMN incidents.last_day IS 'The last day with a symptom; for a map change, the next clean day.';
COMMENT ON COLUMN incidents.cores IS 'The cores affected, ascending. Empty if the socket had no earlier map.';
COMMENT ON COLUMN incidents.cores_text IS 'The same, separated by spaces, for tools without lists.';
COMMENT ON COLUMN incidents.os_cpus IS 'The fewest logical CPUs that the OS showed while cores were missing.';
COMMENT ON COLUMN incidents.reboot_day IS 'The first day of the incident on which the boot time changed.';
COMMENT ON COLUMN incidents.next_clean_day IS 'The socket''s first clean day afterwards.';
COMMENT ON COLUMN incidents.days_to_repair IS 'Days from first_day to next_clean_day: an upper bound, as a day of service is not clean.';
COMMENT ON COLUMN incidents.outcome IS
    'restored (the same map), replaced, relabelled, first mapped (no map before) or unresolved (no clean day since).';
COMMENT ON COLUMN incidents.class IS 'The class of the transition that ended it, if the map changed.';
COMMENT ON COLUMN incidents.die_before IS 'The die_id in the socket before.';
COMMENT ON COLUMN incidents.die_after IS 'The die_id in the socket on next_clean_day.';
COMMENT ON COLUMN incidents.evidence IS 'What was seen, in words.';
