-- Writes the demo fleet to $archive, with the troubles that the operations scripts look for,
-- and its corruption events to $events. Run it after demo/fleet.sql.
-- Reads: nagios_samples, planted_events, troubled_node_samples, troubled_samples
.read demo/truth.sql
.read demo/samples.sql
.read operations/demo/planted.sql
.read operations/demo/troubles.sql
.read operations/demo/events.sql

COPY troubled_samples TO ($archive) (FORMAT parquet, PARTITION_BY (year_month, plugin, metric), FILENAME_PATTERN 'a_{i}', OVERWRITE_OR_IGNORE);
COPY troubled_node_samples TO ($archive) (FORMAT parquet, PARTITION_BY (year_month, plugin, metric), FILENAME_PATTERN 'a_{i}', OVERWRITE_OR_IGNORE);
COPY nagios_samples TO ($archive) (FORMAT parquet, PARTITION_BY (year_month, plugin, metric), FILENAME_PATTERN 'a_{i}', OVERWRITE_OR_IGNORE);
COPY planted_events TO ($events) (FORMAT json);
