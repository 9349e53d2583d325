-- One row per socket and day, as maps/recorded_days.sql gives them, but from the files $folded_months of fold_month.sql.
-- Those have a row per socket where the counts have one per core, so they are much quicker to read.
-- Reads: nothing
CREATE OR REPLACE TEMP VIEW folded_days AS
FROM read_parquet(getvariable('folded_months'), union_by_name := true, hive_partitioning := false);

CREATE OR REPLACE TABLE work.recorded_days AS
SELECT * EXCLUDE (cores, disabled_slices)
FROM harvest_socket_days(
    'folded_days', threshold := $threshold, cores := $cores, active := $active, slice_cores := $slice_cores,
    samples_per_day := $samples_per_day, unobserved := $unobserved
);
