-- One row per socket, time and group of 64 cores in the readings $data, written to $incoming in a folder per day.
-- Counts cannot tell two halves of a day from the same half twice, so the history keeps the times themselves.
-- Each mask has a bit per core: its sensor is listed, it gave a sample, and that sample is a temperature and no filler.
-- Reads: nothing
CREATE OR REPLACE TEMP TABLE sample_times AS
SELECT node, socket, core >> 6 AS core_group, epoch_us(timestamp) AS micros,
    bit_or(core_bit) AS listed,
    bit_or(if(value IS NULL, 0, core_bit)) AS sampled,
    bit_or(if(value NOT IN (0, -1, 255), core_bit, 0)) AS alive,
    count(value) AS readings
FROM (
    SELECT *, 1::UBIGINT << (core & 63)::UBIGINT AS core_bit
    FROM harvest_readings($data, $sensor_pattern, $node_column, $timestamp_column, $sensor_column, $value_column, keep_silent := true)
)
GROUP BY ALL;

COPY (SELECT * EXCLUDE (readings), make_timestamp(micros)::DATE AS day FROM sample_times)
TO ($incoming || '/sample_times') (FORMAT parquet, PARTITION_BY day, APPEND);

-- Where most readings are repeats, this node stands for all in distinct_nodes.sql.
CREATE OR REPLACE TEMP VIEW repeating_node AS
SELECT arg_max(node, readings)::VARCHAR AS node FROM sample_times HAVING sum(readings) >= 1.5 * sum(bit_count(sampled)) AND sum(readings) > 0;
