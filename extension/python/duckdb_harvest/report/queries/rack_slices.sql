-- One row per rack, with the share of its mapped sockets that lack each slice. None for a single rack.
WITH shares AS (
    SELECT rack, slice, avg(list_contains(disabled_slices, slice)::INTEGER) AS share
    FROM maps, (SELECT DISTINCT slice FROM map_cores)
    WHERE pattern IS NOT NULL
    GROUP BY ALL
)
SELECT rack_name, lot, list(round(share, 3) ORDER BY slice) AS shares
FROM shares
JOIN (SELECT DISTINCT rack, rack_name FROM racks) USING (rack)
LEFT JOIN lots USING (rack)
GROUP BY rack, rack_name, lot
QUALIFY count(*) OVER () > 1
ORDER BY rack;
