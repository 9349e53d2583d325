-- One row per simulated detection, under the logical number that its core had on that day.
-- A faulty core fails three operations on the second day and again on the last. The bad batch shows one signature.
-- Reads: planted_days, planted_troubles
CREATE OR REPLACE TABLE work.planted_events AS
WITH failures AS (
    SELECT die, core, days, operation, bit, minute
    FROM planted_troubles,
        (VALUES (1), ($demo_days - 1)) AS dates(days),
        (VALUES ('f64_multiply', 55, 0), ('f64_add', 7, 5), ('int_multiply', 40, 10)) AS steps(operation, bit, minute)
    WHERE trouble = 'faulty core'
    UNION ALL
    SELECT die, core, 1, 'vector_f64_multiply', 31, node FROM planted_troubles WHERE trouble = 'bad batch'
)
SELECT
    strftime(day + INTERVAL 14 HOUR + to_minutes(minute), '%Y-%m-%dT%H:%M:%SZ') AS timestamp,
    'sdc_detection' AS event_type, node AS node_id, socket AS socket_id,
    len([other FOR other IN active_cores IF other < core AND other IS DISTINCT FROM lost_core]) AS core_id,
    operation, '0x400921fb54442d18' AS expected_result,
    format('0x{:016x}', xor('0x400921fb54442d18'::BIGINT, 1::BIGINT << bit)) AS actual_result
FROM failures JOIN planted_days USING (die)
WHERE day = $demo_start + days
ORDER BY ALL;
