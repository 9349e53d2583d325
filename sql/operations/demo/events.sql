-- One row a simulated detection, under the logical number that its core had on that day.
-- Three cores fail three operations on the second day and again on the last: one on a socket that
-- loses a core, one whose socket tags swap, one on a die that is replaced. Six nodes of the first
-- lot show one signature.
CREATE OR REPLACE TEMP TABLE planted_events AS
WITH failures AS (
    SELECT node, socket, days, operation, bit, minute
    FROM (VALUES (3, 1), (7, 0), (12, 0)) AS sockets(node, socket),
        (VALUES (1), ($demo_days - 1)) AS dates(days),
        (VALUES ('f64_multiply', 55, 0), ('f64_add', 7, 5), ('int_multiply', 40, 10)) AS steps(operation, bit, minute)
    UNION ALL
    SELECT node, 0, 1, 'vector_f64_multiply', 31, node FROM (SELECT unnest([0, 1, 8, 10, 11, 13]) AS node)
),
bad_cores AS (
    SELECT failures.* EXCLUDE (node, socket), die, active_cores[6] AS core
    FROM failures JOIN planted_days USING (node, socket)
    WHERE day = $demo_start
)
SELECT
    strftime(day + INTERVAL 14 HOUR + to_minutes(minute), '%Y-%m-%dT%H:%M:%SZ') AS timestamp,
    'sdc_detection' AS event_type, node AS node_id, socket AS socket_id,
    len([other FOR other IN active_cores IF other < core AND other IS DISTINCT FROM lost_core]) AS core_id,
    operation, '0x400921fb54442d18' AS expected_result,
    format('0x{:016x}', xor('0x400921fb54442d18'::BIGINT, 1::BIGINT << bit)) AS actual_result
FROM bad_cores JOIN planted_days USING (die)
WHERE day = $demo_start + days
ORDER BY ALL;
