-- One row per row of a table's month, old or new. $parts are the files; $stored is the old one among them.
-- The merge scripts keep the largest of each figure, which gives the same result in any order and for any repeats.
-- Reads: nothing
CREATE OR REPLACE TEMP VIEW month_parts AS
SELECT * EXCLUDE (file), file <> $stored AS is_new
FROM read_parquet($parts, union_by_name := true, hive_partitioning := false, filename := 'file')
WHERE is_new OR NOT list_contains($forgotten_days::DATE[], day);
