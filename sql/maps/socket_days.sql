-- One row per socket and day on which any of its cores reports: harvest_socket_days, less the column n_full,
-- which would take a second pass over presence.
CREATE OR REPLACE TEMP TABLE socket_days AS
FROM _harvest_socket_days(
    'harvest_socket_days', 'presence', $threshold, $cores, $active, $slice_cores, $samples_per_day, $unobserved
);

-- Whether so many samples are enough for a day that should have `expected_n`.
CREATE OR REPLACE TEMP MACRO is_full(samples, expected_n) AS
    samples > _harvest_cutoff(getvariable('threshold')::DOUBLE, expected_n);
