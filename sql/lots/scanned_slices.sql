-- One row per socket and slice, for the sockets with a map in the racks that are large enough to scan.
-- Reads: maps
CREATE OR REPLACE TABLE work.scanned_slices AS
WITH mapped AS (
    FROM maps WHERE disabled_slices IS NOT NULL AND rack IS NOT NULL
),
scanned_racks AS (
    SELECT rack FROM mapped GROUP BY rack QUALIFY count(*) >= $lot_min_rack_share * median(count(*)) OVER ()
)
SELECT rack, node, socket, slice::INTEGER AS slice, list_contains(disabled_slices, slice)::BIGINT AS disabled
FROM mapped SEMI JOIN scanned_racks USING (rack), range(die_slice_count()) AS slices(slice);
