-- Copies the count tables under $tables into $incoming, a folder per table and month.
-- Reads: presence, os_days, node_days, power_days, configured_cpus

CREATE OR REPLACE TEMP MACRO with_month(relation) AS TABLE
SELECT *, coalesce(strftime(day, '%Y-%m'), error('a row of the counts has no day; fill it in or delete the row')) AS month
FROM query_table(relation);

CREATE OR REPLACE TEMP VIEW given_counts AS
SELECT node, socket, core, day,
    CASE
        WHEN TRY_CAST(n AS INTEGER) = abs(TRY_CAST(n AS DOUBLE)) THEN n::INTEGER
        ELSE error(format('node {} has the count {} on {}, but n must be a whole number, 0 or more', node, coalesce(n::VARCHAR, 'NULL'), day))
    END AS n,
    complete, unobserved::INTEGER[] AS unobserved, false AS from_readings
FROM presence;

COPY (FROM with_month('given_counts')) TO ($incoming || '/daily') (FORMAT parquet, PARTITION_BY month, APPEND);
COPY (SELECT * RENAME (cpus AS value) FROM with_month('os_days')) TO ($incoming || '/os_all') (FORMAT parquet, PARTITION_BY month, APPEND);
COPY (FROM with_month('node_days')) TO ($incoming || '/cov_all') (FORMAT parquet, PARTITION_BY month, APPEND);
COPY (FROM with_month('power_days')) TO ($incoming || '/power_all') (FORMAT parquet, PARTITION_BY month, APPEND);
COPY (FROM with_month('configured_cpus')) TO ($incoming || '/configured_cpus') (FORMAT parquet, PARTITION_BY month, APPEND);
