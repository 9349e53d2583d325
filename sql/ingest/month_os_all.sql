-- One row a node, day and number of logical CPUs that the OS showed.
CREATE OR REPLACE TEMP VIEW month_os_all AS
SELECT node, day, level::INTEGER AS value, n
FROM day_summaries
WHERE metric = 'cpu_num'
ORDER BY ALL;

SET VARIABLE folder = 'os_all';
.read ingest/write_table.sql
