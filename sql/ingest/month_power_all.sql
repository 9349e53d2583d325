-- One row a socket and day: its mean power in watts, and the number of samples.
CREATE OR REPLACE TEMP VIEW month_power_all AS
SELECT node, list_position(getvariable('socket_power_metrics'), metric) - 1 AS socket, day, mean, n AS count
FROM day_summaries
WHERE socket IS NOT NULL
ORDER BY ALL;

SET VARIABLE folder = 'power_all';
.read ingest/write_table.sql
