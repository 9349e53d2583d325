-- One row: the size of the fleet.
SELECT
    count(DISTINCT node) AS nodes, count(DISTINCT rack) AS racks, count(*) AS sockets, count(pattern) AS mapped,
    count(DISTINCT pattern) AS patterns,
    (SELECT count(*) FILTER (slice = 0) FROM (SELECT DISTINCT core, slice FROM map_cores)) AS slice_cores
FROM maps;
