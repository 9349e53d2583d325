-- One row per fold, scanned rack and slice. A fold holds some racks out and trains on the rest.
-- Reads: scanned_slices
CREATE OR REPLACE TABLE work.rack_folds AS
WITH rack_slices AS (
    SELECT
        rack, slice, count(*) AS size, sum(disabled)::BIGINT AS disabled,
        (dense_rank() OVER (ORDER BY rack) - 1) % $lot_folds AS own_fold
    FROM scanned_slices
    GROUP BY rack, slice
)
SELECT fold, rack, slice, size, disabled, fold = own_fold AS held_out
FROM rack_slices, (SELECT DISTINCT own_fold AS fold FROM rack_slices);
