-- One row per node, day and number of logical CPUs that the OS showed.
-- Reads: day_summaries
CREATE OR REPLACE TEMP VIEW month_os_all AS
SELECT node, day, level::INTEGER AS value, n
FROM day_summaries
WHERE metric = 'cpu_num'
ORDER BY ALL;

COPY month_os_all TO (month_file('os_all/os')) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
