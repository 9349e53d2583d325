-- One row per significant scan: the first node after its boundary, when a cut may fall inside a rack.
-- Reads: lot_boundary, scan_blocks
CREATE OR REPLACE TABLE work.node_boundary AS
WITH nodes AS (
    SELECT scan, node, block, row_number() OVER (PARTITION BY scan ORDER BY rack, node) AS place
    FROM scan_blocks
    WHERE grain = 'node' AND scan IN (SELECT scan FROM lot_boundary WHERE significant)
),
boundaries AS (
    SELECT
        scan,
        harvest_change_point(list(struct_update(block, place := place)), min_size := $lot_min_sockets).best.place AS place
    FROM nodes
    GROUP BY scan
)
SELECT scan, node FROM boundaries JOIN nodes USING (scan, place);
