-- One row: the fleet's usual number of active cores per die, of samples per core and day, and of logical CPUs per node.
-- The first two are the values that most socket-days were held to, whether the user set them or they were measured.
-- Reads: recorded_days
CREATE OR REPLACE TABLE work.usual_shape AS
WITH shapes AS (
    SELECT expected_cores, expected_n, count(*) AS days FROM recorded_days GROUP BY ALL
),
commonest AS (
    SELECT
        (SELECT expected_cores FROM shapes GROUP BY ALL ORDER BY sum(days) DESC, expected_cores DESC LIMIT 1) AS cores,
        (SELECT expected_n FROM shapes GROUP BY ALL ORDER BY sum(days) DESC, expected_n DESC LIMIT 1) AS samples
)
SELECT cores, samples, $sockets * cores * $threads_per_core AS cpus FROM commonest;
