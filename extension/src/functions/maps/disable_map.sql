SELECT node, socket, unnest(_harvest_map(piece)) FROM {judged} ORDER BY node, socket
