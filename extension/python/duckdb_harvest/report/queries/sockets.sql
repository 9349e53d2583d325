-- One row a socket, for the look-up.
SELECT maps.node::VARCHAR AS node, socket, rack_name AS rack, lot, pattern, status
FROM maps
JOIN racks USING (node, rack)
LEFT JOIN lots USING (rack)
ORDER BY maps.node, socket;
