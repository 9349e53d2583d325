FROM (SELECT node, socket, unnest(_harvest_transition(piece)) FROM {judged}) ORDER BY node, day_after, socket
