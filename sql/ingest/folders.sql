-- Makes the folders of the count tables under $tables. SQL has no mkdir, but a partitioned copy of no rows makes its folder.
-- Reads: nothing
CREATE OR REPLACE TEMP VIEW no_rows AS SELECT 0 AS a, 0 AS b WHERE false;

COPY no_rows TO ($tables) (FORMAT parquet, PARTITION_BY a, OVERWRITE_OR_IGNORE);
COPY no_rows TO ($tables || '/daily') (FORMAT parquet, PARTITION_BY a, OVERWRITE_OR_IGNORE);
COPY no_rows TO ($tables || '/os_all') (FORMAT parquet, PARTITION_BY a, OVERWRITE_OR_IGNORE);
COPY no_rows TO ($tables || '/cov_all') (FORMAT parquet, PARTITION_BY a, OVERWRITE_OR_IGNORE);
COPY no_rows TO ($tables || '/power_all') (FORMAT parquet, PARTITION_BY a, OVERWRITE_OR_IGNORE);
COPY no_rows TO ($tables || '/thermal') (FORMAT parquet, PARTITION_BY a, OVERWRITE_OR_IGNORE);
COPY no_rows TO ($tables || '/configured_cpus') (FORMAT parquet, PARTITION_BY a, OVERWRITE_OR_IGNORE);
COPY no_rows TO ($tables || '/months') (FORMAT parquet, PARTITION_BY a, OVERWRITE_OR_IGNORE);
