-- One row per socket and day of the month's counts in the file $counts, written to $folded.
-- It keeps what was counted and drops the verdicts, which depend on the other months too.
-- Reads: nothing
CREATE OR REPLACE TEMP VIEW month_counts AS FROM read_parquet(getvariable('counts'), hive_partitioning := false);

COPY (
    SELECT node, socket, day, pattern, min_n, max_n, complete, unobserved
    FROM harvest_socket_days('month_counts', cores := $cores, slice_cores := $slice_cores, unobserved := $unobserved)
    ORDER BY node, socket, day
) TO ($folded) (FORMAT parquet, USE_TMP_FILE true);
