-- One row a watched socket and day that showed one die, with its cores all sampled alike.
-- Linux numbers `cores` in order. A silent core keeps its number if the OS still counts every CPU.
CREATE OR REPLACE TEMP TABLE numberings AS
WITH stays AS (
    SELECT
        node, socket, die_id, valid_from, valid_to,
        [core FOR core IN range($cores) IF pattern[core + 1] = '1'] AS die_cores,
        [core FOR core IN range($cores) IF pattern[core + 1] = '?'] AS unseen_cores,
        bool_or(ambiguous) OVER so_far AS ambiguous, count_if(arrival = 'relabelled') OVER so_far % 2 = 1 AS relabelled
    FROM dies
    WINDOW so_far AS (PARTITION BY die_id ORDER BY valid_from)
),
usual_counts AS (
    SELECT node, day, max_by(cpus, (n, cpus)) AS os_cpus, expected_cpus FROM os_counts SEMI JOIN watched_nodes USING (node) GROUP BY ALL
)
SELECT
    node, socket, day, die_id, valid_from AS stay_start, os_cpus,
    list_sort(list_concat(
        if(os_cpus = expected_cpus, die_cores, days.cores),
        if(len(die_cores) < expected_cores, unseen_cores, [])
    ))::INTEGER[] AS cores,
    CASE
        WHEN ambiguous THEN 'another die with this map moved at the same time'
        WHEN relabelled THEN 'the sockets traded maps: if only the BMC''s tags did, the die is in the other socket'
        WHEN len(die_cores) < expected_cores AND len(die_cores) + len(unseen_cores) <> expected_cores
            THEN 'unobserved positions leave the numbering in doubt'
        WHEN os_cpus IS NULL AND len(days.cores) < len(die_cores)
            THEN 'a silent core is taken as lost, with no OS count to confirm it'
    END AS caveat
FROM socket_days AS days
SEMI JOIN watched_nodes USING (node)
JOIN stays USING (node, socket)
LEFT JOIN usual_counts USING (node, day)
WHERE day BETWEEN valid_from AND valid_to AND list_has_all(die_cores, days.cores) AND min_n > $threshold * max_n;
