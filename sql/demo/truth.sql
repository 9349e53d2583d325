-- What is planted in the demo fleet. The pipeline never sees these tables.
-- Reads: nothing

-- The first rack of the second lot.
SET VARIABLE demo_boundary = $demo_nodes // $nodes_per_rack * 5 // 12;

-- One row per fault. Each begins with a reboot.
CREATE OR REPLACE TEMP TABLE planted_faults AS
SELECT fault, node, socket, $demo_start + ($demo_days * tenths // 10)::INTEGER AS day
FROM (VALUES ('lost core', 3, 1, 7), ('socket-tag swap', 7, NULL, 4), ('replaced processor', 12, 0, 6))
    AS faults(fault, node, socket, tenths);

-- One row per die: one for each socket, and a spare. The first lot mostly lacks its low slices,
-- and the slices of a quad tend to fail together.
CREATE OR REPLACE TEMP TABLE planted_dies AS
WITH defects AS (
    SELECT
        die, slice,
        CASE WHEN die // $sockets // $nodes_per_rack < $demo_boundary THEN 1.2 * 0.6 ** slice ELSE 0 END
            + chance([1, die, slice * $slice_cores // $quad_cores]) + chance([2, die, slice]) AS severity
    FROM range($demo_nodes * $sockets + 1) AS dies(die), range($cores // $slice_cores) AS slices(slice)
)
SELECT die, list_sort(max_by(slice::INTEGER, severity, ($cores - $active) // $slice_cores)) AS disabled_slices
FROM defects
GROUP BY die;

-- One row per socket and day: the die that reports under that socket's tag, and the core it has lost.
CREATE OR REPLACE TEMP TABLE planted_days AS
WITH days AS (
    SELECT node::INTEGER AS node, socket::INTEGER AS socket, $demo_start + offsets.days::INTEGER AS day
    FROM range($demo_nodes) AS nodes(node), range($sockets) AS sockets(socket), range($demo_days) AS offsets(days)
),
fitted AS (
    SELECT
        days.*, fault,
        CASE fault
            WHEN 'socket-tag swap' THEN days.node * $sockets + $sockets - 1 - days.socket
            WHEN 'replaced processor' THEN $demo_nodes * $sockets
            ELSE days.node * $sockets + days.socket
        END AS die
    FROM days
    LEFT JOIN planted_faults AS faults
        ON faults.node = days.node AND coalesce(faults.socket = days.socket, true) AND days.day >= faults.day
)
SELECT
    node, socket, day, die, disabled_slices,
    list_filter(range($cores), lambda core: NOT list_contains(disabled_slices, core // $slice_cores)) AS active_cores,
    CASE WHEN fault = 'lost core' THEN active_cores[3] END AS lost_core
FROM fitted
JOIN planted_dies USING (die);
