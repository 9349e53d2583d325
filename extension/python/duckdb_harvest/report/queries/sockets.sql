-- One row per socket, in the order of racks, with the latest die that it held.
SELECT maps.node::VARCHAR AS node, socket, rack_name AS rack, lot,
    CASE WHEN maps.pattern IS NOT NULL THEN coalesce(drawn, maps.pattern) END AS pattern,
    if(status LIKE '% channel:%', reason, nullif(status, 'ok')) AS caveat
FROM maps
JOIN racks USING (node, rack)
LEFT JOIN lots USING (rack)
LEFT JOIN (SELECT node, socket, drawn FROM drawn_stays WHERE is_latest) USING (node, socket)
LEFT JOIN unmapped_sockets USING (node, socket)
ORDER BY maps.rack, maps.node, socket;
