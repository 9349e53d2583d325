-- One row a socket and day on which any of its cores reports.
CREATE OR REPLACE TEMP TABLE socket_days AS
FROM harvest_socket_days(
    'presence', threshold := $threshold, cores := $cores, active := $active, slice_cores := $slice_cores,
    samples_per_day := $samples_per_day, unobserved := $unobserved
);
