-- One row per node, day and number of logical CPUs that the OS showed.
-- Reads: month_parts
COPY (SELECT node, day, value, max(n) AS n FROM month_parts GROUP BY node, day, value ORDER BY ALL)
TO ($merged) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
