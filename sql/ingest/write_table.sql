-- Writes the relation month_$folder to $tables/$folder/, unless it has no rows.

-- SQL has no mkdir, but a partitioned copy of nothing makes its folder.
COPY (SELECT 0 AS a, 0 AS b WHERE false) TO ($tables) (FORMAT parquet, PARTITION_BY a, OVERWRITE_OR_IGNORE);
COPY (SELECT 0 AS a, 0 AS b WHERE false) TO ($tables || '/' || $folder) (FORMAT parquet, PARTITION_BY a, OVERWRITE_OR_IGNORE);

-- The files are named as the study's are.
COPY (FROM query_table('month_' || $folder))
TO (format('{}/{}/{}_{}.parquet', $tables, $folder, $folder.replace('power_all', 'pw').replace('_all', ''), $month))
(FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
