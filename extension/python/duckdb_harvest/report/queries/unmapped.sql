-- One row per reason for which sockets have no map, the commonest first.
SELECT reason, count(*) AS sockets, list(DISTINCT node ORDER BY node)::VARCHAR[] AS nodes
FROM unmapped_sockets
GROUP BY reason
ORDER BY sockets DESC, reason;
