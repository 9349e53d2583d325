-- One row per socket and day on which any of its cores reports, with the verdict on that day.
-- This is the one pass over the daily counts. The lists of cores are left out: they are slow to store, and follow
-- from `pattern`. A core is fully sampled if it has more than `threshold_n` samples.
-- Reads: presence
CREATE OR REPLACE TABLE work.recorded_days AS
WITH counts AS NOT MATERIALIZED (
    SELECT * REPLACE (moment AS day) FROM presence
)
SELECT * EXCLUDE (cores, disabled_slices)
FROM harvest_socket_days(
    'counts', threshold := $threshold, cores := $cores, active := $active, slice_cores := $slice_cores,
    samples_per_day := $samples_per_day, unobserved := $unobserved
);
