-- One row per node, day and number of logical CPUs in the file $data, copied to $incoming by month.
-- Reads: nothing
COPY (SELECT node, day::DATE AS day, value::INTEGER AS value, n::BIGINT AS n, strftime(day::DATE, '%Y-%m') AS month FROM harvest_table($data))
TO ($incoming || '/os_all') (FORMAT parquet, PARTITION_BY month, APPEND);
