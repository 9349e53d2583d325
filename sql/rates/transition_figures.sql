-- One row per group of figures: the transitions, and the events of each class.
-- Reads: transitions
CREATE OR REPLACE TABLE work.transition_figures AS
WITH events AS (
    SELECT node, day_after, class, steady, bool_or(half_mirror) AS half_mirror FROM transitions GROUP BY ALL
),
classes(class, name) AS (
    VALUES ('RELABEL', 'relabel'), ('NODE-SWAP', 'node_swap'), ('CPU-SWAP', 'cpu_swap'),
        ('CPU-SWAP?', 'cpu_swap_unwitnessed')
)
SELECT MAP {
    'transitions': count(*)::DOUBLE,
    'transitions_steady': count(*) FILTER (steady),
    'transitions_steady_relabel': count(*) FILTER (steady AND class = 'RELABEL')
} AS figures
FROM transitions
UNION ALL
SELECT MAP {
    'events_steady_' || name: count(*) FILTER (steady), 'events_commissioning_' || name: count(*) FILTER (NOT steady)
}
FROM classes LEFT JOIN events USING (class)
GROUP BY name
UNION ALL
SELECT MAP {
    'events_steady': count(*),
    'events_steady_half_mirror': count(*) FILTER (half_mirror),
    'events_steady_relabel_percent': quotient(100 * count(*) FILTER (class = 'RELABEL'), count(*))
}
FROM events
WHERE steady;
