-- One row: the active cores and the samples per core that most socket-days should have, whether given or measured,
-- and the logical CPUs of a node with such dies.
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
