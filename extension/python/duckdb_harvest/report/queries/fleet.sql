-- One row: the size of the fleet.
SELECT
    count(DISTINCT node) AS nodes, count(DISTINCT rack) AS racks, count(*) AS sockets, count(pattern) AS mapped,
    count(DISTINCT pattern) AS patterns, is_stated() AS is_stated,
    (SELECT count(DISTINCT core) FROM map_cores WHERE slice = 0) AS slice_cores
FROM maps;
