-- One row a significant scan: the first node after its boundary, when a cut may fall inside a rack.
CREATE OR REPLACE TEMP TABLE node_boundary AS
WITH nodes AS (
    SELECT scan, node, block, row_number() OVER (PARTITION BY scan ORDER BY rack, node) AS place
    FROM scan_blocks
    WHERE grain = 'node' AND scan IN (SELECT scan FROM lot_boundary WHERE significant)
),
cuts AS (
    SELECT scan, unnest(
        _harvest_cuts(list(struct_update(block, place := place) ORDER BY place), $lot_min_sockets), recursive := true
    )
    FROM nodes
    GROUP BY scan
)
SELECT scan, first(node ORDER BY abs(t) DESC, place) AS node
FROM cuts JOIN nodes USING (scan, place)
GROUP BY scan;
