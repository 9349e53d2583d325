-- One row per day: the CPUs that the scheduler was configured with.
-- Reads: month_parts
COPY (SELECT day, max(cpus) AS cpus FROM month_parts GROUP BY day ORDER BY day)
TO ($merged) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
