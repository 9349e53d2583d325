-- At most one row: the sockets whose latest die is not the one that they held longest.
SELECT count(*) AS sockets, list(DISTINCT node ORDER BY node)::VARCHAR[] AS nodes
FROM maps JOIN drawn_stays USING (node, socket)
WHERE is_latest AND maps.pattern <> drawn_stays.pattern
HAVING count(*) > 0;
