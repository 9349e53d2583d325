-- One row per line of a check's card: a count, and the nodes behind it.
WITH short_days AS (
    FROM irregular_days WHERE against_both_maps IS NULL
),
cases(name, place, node, wording) AS (
    SELECT 'collector_faults', 1, NULL,
        format('{{}} of {:,} socket-days (one socket for one day) had a silent core.', total)
    FROM short_days, day_totals
    UNION ALL
    SELECT 'collector_faults', CASE cause WHEN 'deconfiguration' THEN 2 WHEN 'sensor dropout' THEN 3 ELSE 4 END AS place, node,
        'On {} of them, '
            || ['the operating system lost CPUs too', 'only the sensor was silent', 'the cause is unknown'][place - 1]
    FROM short_days
    UNION ALL
    SELECT 'collector_faults', 5, node, 'On {} occasion(s), the operating system lacked CPUs that no sensor accounts for'
    FROM os_departures
    WHERE NOT matched
    UNION ALL
    SELECT 'other_sensors', if(power_reported IS NULL, 2, 1) AS place, node,
        format('{} on {{}} of the {:,} socket-day(s) with a silent core', ['Gaps', 'No readings'][place], (SELECT count(*) FROM short_days))
    FROM short_days
    WHERE power_reported IS NOT true
    UNION ALL
    SELECT 'socket_tag_swaps', 1, node,
        format('{{}} of the {:,} time(s) that a node''s maps changed', (SELECT count(DISTINCT (node, day_after)) FROM transitions))
    FROM (SELECT DISTINCT node, day_after FROM transitions WHERE class = 'RELABEL')
    UNION ALL
    SELECT check_name, 1, node, format('No map for {{}} of {:,} socket(s)', (SELECT count(*) FROM maps))
    FROM unmapped_sockets
    WHERE check_name IS NOT NULL
)
SELECT name, inflected(replace(wording, '{}', format('{:,}', count(*)))) AS text,
    coalesce(list(DISTINCT node ORDER BY node) FILTER (node IS NOT NULL), [])::VARCHAR[] AS nodes
FROM cases
GROUP BY name, place, wording
ORDER BY name, place;
