-- One row per distinct map, the commonest first.
SELECT sockets FROM map_patterns ORDER BY sockets DESC;
