-- One row per node, Linux CPU and period in which that CPU was the same thread of the same physical core.
-- On POWER9, Linux numbers the cores that the firmware gives it in order, from socket 0 on, with each core's threads
-- side by side. Other processors follow other rules, and get no rows.
-- Reads: numberings
CREATE OR REPLACE TABLE cpu_map AS
WITH RECURSIVE sockets AS (
    -- Doubt about how many cores a socket has shifts the sockets after it. Doubt about which die it holds does not.
    SELECT *, CASE
        WHEN caveat IS DISTINCT FROM die_caveat OR cores <> die_cores OR contains(caveat, 'unobserved')
            THEN format('on socket {}, {}', socket, caveat)
    END AS count_caveat
    FROM numberings
),
periods AS (
    SELECT node, socket, die_id, cores, 0 AS cores_before, valid_from, valid_to, caveat, NULL::VARCHAR AS shift_caveat, count_caveat
    FROM sockets
    WHERE socket = 0 AND follows_power9_numbering()
    UNION ALL
    -- A socket's CPUs are known only while the number of cores in the sockets before it is.
    SELECT own.node, own.socket, own.die_id, own.cores, (before.cores_before + len(before.cores))::INTEGER,
        greatest(own.valid_from, before.valid_from) AS first_day, least(own.valid_to, before.valid_to) AS last_day, own.caveat,
        coalesce(before.shift_caveat, before.count_caveat), own.count_caveat
    FROM periods AS before JOIN sockets AS own ON own.node = before.node AND own.socket = before.socket + 1
    WHERE first_day <= last_day
),
numbered_cores AS (
    SELECT *, unnest(cores) AS core, cores_before + generate_subscripts(cores, 1) - 1 AS number FROM periods
)
SELECT node, (number * $threads_per_core + thread)::INTEGER AS cpu, socket, core, thread::INTEGER AS thread, die_id,
    valid_from, valid_to, nullif(concat_ws('; ', caveat, shift_caveat), '') AS caveat
FROM numbered_cores, range($threads_per_core) AS threads(thread)
ORDER BY node, valid_from, cpu;

COMMENT ON TABLE cpu_map IS
    'One row per node, Linux CPU and period. Join on node, cpu and day BETWEEN valid_from AND valid_to. A day on which the numbers changed has no row.';
COMMENT ON COLUMN cpu_map.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN cpu_map.cpu IS 'The logical CPU, as Linux numbers it.';
COMMENT ON COLUMN cpu_map.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN cpu_map.core IS 'The physical core: its position on the die, as the BMC numbers it.';
COMMENT ON COLUMN cpu_map.thread IS 'The hardware thread within the core, from 0.';
COMMENT ON COLUMN cpu_map.die_id IS 'The die that holds the core.';
COMMENT ON COLUMN cpu_map.valid_from IS 'The first day of the period.';
COMMENT ON COLUMN cpu_map.valid_to IS 'The last day of the period. For the present, that is the last day with data.';
COMMENT ON COLUMN cpu_map.caveat IS 'Why the row may be wrong. NULL if nothing in the record casts doubt on it.';
