-- One row: what Linux's CPU $cpu was on the node and day in question, or the reason why that is not known.
-- Reads: asked, cpu_map
WITH periods AS (
    SELECT cpu_map.*, day, format('socket {}, core {}, thread {} of die {}', socket, core, thread, die_id) AS place
    FROM cpu_map JOIN asked USING (node)
    WHERE cpu = $cpu
),
neighbours AS (
    SELECT nullif(concat(
        '; until ' || max(valid_to) FILTER (valid_to < day) || ' it was ' || arg_max(place, valid_to) FILTER (valid_to < day),
        '; from ' || min(valid_from) FILTER (valid_from > day) || ' it was ' || arg_min(place, valid_from) FILTER (valid_from > day)
    ), '') AS known
    FROM periods
),
known_cpus AS (
    SELECT max(cpu) AS last_cpu FROM cpu_map JOIN asked USING (node) WHERE day BETWEEN valid_from AND valid_to
)
SELECT asked.node, $cpu AS cpu, asked.day, socket, core, thread, die_id, valid_from, valid_to, caveat,
    concat(format('CPU {} of node {} on {} is {}', $cpu, asked.node, asked.day, place), '. In doubt: ' || caveat) AS text,
    coalesce(asked.problem, CASE
        WHEN place IS NOT NULL THEN NULL
        WHEN NOT EXISTS (FROM cpu_map)
            THEN 'the results have no CPU numbers. They follow from the maps only on POWER9; see the parameter cpu_numbering'
        WHEN last_cpu IS NOT NULL
            THEN concat(format('on {}, only CPUs 0 to {} of node {} are known', asked.day, last_cpu, asked.node), known)
        ELSE concat(format('the record does not settle which core CPU {} of node {} was on {}', $cpu, asked.node, asked.day), known)
    END) AS problem
FROM asked CROSS JOIN neighbours CROSS JOIN known_cpus LEFT JOIN periods ON asked.day BETWEEN valid_from AND valid_to;
