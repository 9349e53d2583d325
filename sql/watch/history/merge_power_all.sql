-- One row per socket and day: the mean power that rests on the most samples.
-- Reads: month_parts
COPY (
    SELECT * EXCLUDE (is_new)
    FROM month_parts
    QUALIFY row_number() OVER (PARTITION BY node, socket, day ORDER BY count DESC NULLS LAST, mean DESC NULLS LAST) = 1
    ORDER BY node, socket, day
) TO ($merged) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
