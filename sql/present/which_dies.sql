-- One row per socket of the node in question: its die on that day, and the earlier dies that had the same map.
-- Reads: asked, current_sockets, dies, same_map_dies
WITH earlier AS (
    SELECT die_id, list(earlier_die_id ORDER BY last_seen) AS same_map_as, max(chance) AS chance
    FROM same_map_dies
    GROUP BY die_id
)
SELECT asked.node, sockets.socket, day, dies.die_id, dies.pattern, dies.disabled_cores, valid_from,
    CASE WHEN $day IS NULL THEN sockets.state END AS state_now, CASE WHEN $day IS NULL THEN sockets.silent_cores END AS cores_silent_now,
    same_map_as, chance,
    concat(
        format('node {} socket {} on {}: ', asked.node, sockets.socket, day),
        coalesce(
            format('die {}, here since {}, with cores {} disabled', dies.die_id, valid_from, array_to_string(dies.disabled_cores, ' ')),
            'die not known'
        ),
        '; ' || state_now, ' (' || array_to_string(cores_silent_now, ' ') || ')',
        format('; the same map as {}, which an unrelated die has with a chance of {:.2f}%', array_to_string(same_map_as, ', '), 100 * chance)
    ) AS text,
    problem
FROM asked
LEFT JOIN current_sockets AS sockets USING (node)
LEFT JOIN dies ON dies.node = asked.node AND dies.socket = sockets.socket AND day BETWEEN valid_from AND valid_to
LEFT JOIN earlier ON earlier.die_id = dies.die_id
ORDER BY sockets.socket;
