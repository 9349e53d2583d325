-- One row a node, date and core that Linux numbered then: now ('infinity'), and when a cordon was applied.
-- `number` runs through the node, and is NULL unless every socket has a recent numbering.
CREATE OR REPLACE TEMP TABLE logical_cores AS
WITH asked AS (
    SELECT node, DATE 'infinity' AS as_of FROM watched_nodes
    UNION
    SELECT node, since FROM applied_cordons
),
latest AS (
    SELECT as_of, numberings.*
    FROM asked JOIN numberings ON numberings.node = asked.node AND day <= as_of
    QUALIFY day = max(day) OVER (PARTITION BY asked.node, as_of, socket)
),
offsets AS (
    SELECT
        *, max(day) OVER whole_node AS node_day, max_by(os_cpus, day) OVER whole_node AS node_os_cpus,
        CASE WHEN count(*) OVER whole_node = $sockets AND node_day - min(day) OVER whole_node <= $map_reach_days THEN
            sum(len(cores)) OVER (whole_node ORDER BY socket) - len(cores)
        END::INTEGER AS cores_before
    FROM latest
    WINDOW whole_node AS (PARTITION BY node, as_of)
)
SELECT
    node, as_of, node_day AS day, socket, die_id, stay_start, caveat, node_os_cpus AS os_cpus, unnest(cores) AS core,
    (cores_before + generate_subscripts(cores, 1) - 1)::INTEGER AS number
FROM offsets;

-- A die that was since seen elsewhere is no longer in a socket that has fallen silent.
CREATE OR REPLACE TEMP VIEW cores_now AS
FROM logical_cores
WHERE as_of = 'infinity'
QUALIFY stay_start = max(stay_start) OVER (PARTITION BY die_id);

CREATE OR REPLACE TEMP MACRO cpus_of(numbers) AS
flatten([range(number * getvariable('threads_per_core'), (number + 1) * getvariable('threads_per_core')) FOR number IN list_sort(numbers)]);

-- Ascending CPUs as Linux lists them: 0-3,8.
CREATE OR REPLACE TEMP MACRO cpu_list(cpus) AS nullif(ltrim(array_to_string(
    list_transform(cpus, lambda cpu: CASE
        WHEN NOT list_contains(cpus, cpu - 1) THEN ',' || cpu
        WHEN NOT list_contains(cpus, cpu + 1) THEN '-' || cpu
    END), ''
), ','), '');
