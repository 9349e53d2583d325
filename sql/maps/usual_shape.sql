-- The cores and the samples that most socket-days should have, whether they were given or measured.
SET VARIABLE usual_cores = (
    SELECT expected_cores FROM socket_days GROUP BY ALL ORDER BY count(*) DESC, expected_cores DESC LIMIT 1
);
SET VARIABLE usual_samples = (
    SELECT expected_n FROM socket_days GROUP BY ALL ORDER BY count(*) DESC, expected_n DESC LIMIT 1
);
