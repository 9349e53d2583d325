-- One row per scan and block, which is a rack, a node or a socket:
-- how many of its sockets lack each slice that the scan looks at.
-- Choosing a slice by eye overstates the evidence, so the scan that decides looks at all of them.
-- Reads: scanned_slices
CREATE OR REPLACE TABLE work.scan_blocks AS
WITH scans(scan, only_slice) AS (
    VALUES ('all slices', NULL), ('one slice', $lot_scan_slice)
),
counted AS (
    SELECT
        ['socket', 'node', NULL, 'rack'][grouping(node, socket) + 1] AS grain,
        rack, node, socket, slice, count(*) AS size, sum(disabled)::BIGINT AS disabled
    FROM scanned_slices
    GROUP BY slice, rack, ROLLUP (node, socket)
)
SELECT
    scan, grain, rack, node, socket,
    list(slice ORDER BY slice) AS slices,
    {
        id: dense_rank() OVER (ORDER BY node, socket), place: rack, size: size, counts: list(disabled ORDER BY slice)
    } AS block
FROM counted JOIN scans ON slice = coalesce(only_slice, slice)
GROUP BY scan, grain, rack, node, socket, size;
