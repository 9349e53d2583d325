-- One row a socket, with the state of each slice. None if no socket has a map.
WITH slices AS (
    SELECT rack, node, socket, slice,
        CASE
            WHEN count(disabled) FILTER (disabled) = count(*) THEN 'disabled'
            WHEN bool_or(disabled) AND NOT bool_and(disabled) THEN 'partly disabled'
            WHEN bool_or(NOT disabled) THEN 'active'
            ELSE 'unknown'
        END AS state
    FROM map_cores
    GROUP BY ALL
)
SELECT rack, rack_name, lot, slices.node::VARCHAR AS node, socket, list(state ORDER BY slice) AS slices
FROM slices
JOIN racks USING (node, rack)
LEFT JOIN lots USING (rack)
WHERE EXISTS (FROM maps WHERE pattern IS NOT NULL)
GROUP BY rack, rack_name, lot, slices.node, socket
ORDER BY rack, slices.node, socket;
