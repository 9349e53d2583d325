-- Writes a simulated fleet to $archive, laid out as M100 ExaData is. Run it after demo/fleet.sql.
-- Reads: node_samples, samples
.read demo/truth.sql
.read demo/samples.sql

COPY samples TO ($archive) (
    FORMAT parquet, COMPRESSION zstd, PARTITION_BY (year_month, plugin, metric), FILENAME_PATTERN 'a_{i}', OVERWRITE_OR_IGNORE
);
COPY node_samples TO ($archive) (
    FORMAT parquet, COMPRESSION zstd, PARTITION_BY (year_month, plugin, metric), FILENAME_PATTERN 'a_{i}', OVERWRITE_OR_IGNORE
);
