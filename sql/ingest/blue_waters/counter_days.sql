-- One row per node, CPU and UTC day: its valid counts of cycles. Rows without a CPU count what was left out.
-- Reads: nothing
CREATE OR REPLACE TABLE work.counter_days AS
SELECT node, cpu, make_timestamp(epoch_us(timestamp))::DATE AS day, status, count(*) AS n
FROM harvest_blue_waters_msr($data, ignore_errors := true)
WHERE name = 'cycles' OR value IS NULL
GROUP BY ALL;

CREATE OR REPLACE TEMP VIEW left_out AS
SELECT
    coalesce(sum(n) FILTER (status = 'invalid'), 0)::BIGINT AS invalid_groups,
    coalesce(sum(n) FILTER (status = 'malformed'), 0)::BIGINT AS malformed_lines,
    count(cpu) AS kept
FROM counter_days;
