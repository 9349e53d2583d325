-- One row per stay of a die in a socket, the latest first.
SELECT node::VARCHAR AS node, socket, drawn AS pattern,
    concat(
        if(is_dated(valid_to), valid_from || ' to ' || valid_to, 'Undated'),
        CASE arrival WHEN 'new' THEN ': a new die' WHEN 'first seen' THEN '' ELSE ': ' || arrival END,
        ' from node ' || from_node || ' socket ' || from_socket,
        if(ambiguous, ' (another die has the same map, so this is uncertain)', ''),
        '. It ' || if(confirmed, '', 'may have ') || 'lost ' || named('core', nullif(lost_cores, [])), '.'
    ) AS stay
FROM drawn_stays
ORDER BY drawn_stays.node, socket, valid_from DESC;
