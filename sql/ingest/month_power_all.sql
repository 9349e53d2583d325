-- One row per socket and day: its mean power in watts, and the number of samples.
-- Reads: day_summaries
CREATE OR REPLACE TEMP VIEW month_power_all AS
SELECT node, list_position(getvariable('socket_power_metrics'), metric) - 1 AS socket, day, mean, n AS count
FROM day_summaries
WHERE socket IS NOT NULL
ORDER BY ALL;

COPY month_power_all TO (month_file('power_all/pw')) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
