-- One row per socket and day on which any of its cores reports, with the verdict on that day.
-- This is the one pass over the daily counts. Lists of cores are left out: they are slow to store, and `pattern` holds them.
-- Reads: presence
CREATE OR REPLACE TABLE work.recorded_days AS
SELECT * EXCLUDE (cores, disabled_slices)
FROM _harvest_socket_days(
    'harvest_socket_days', 'presence', $threshold, $cores, $active, $slice_cores, $samples_per_day, $unobserved
);
