-- One row a socket, for the look-up.
SELECT maps.node::VARCHAR AS node, socket, rack, lot, pattern, status
FROM maps
LEFT JOIN lots USING (rack)
ORDER BY maps.node, socket;
