-- One row per socket and period in which Linux numbered the same cores of the same die: `cores`, in that order.
-- A lost core gives up its number, while a core whose sensor is silent keeps it. `caveat` says what is in doubt.
-- A day on which the numbering changed belongs to no period.
-- Reads: dies, os_counts, short_days, socket_days
CREATE OR REPLACE TABLE work.numberings AS
WITH histories AS (
    SELECT
        node, socket, die_id, valid_from, valid_to, first_clean_day,
        active_cores(pattern) AS seen,
        [core::INTEGER FOR core IN range($cores) IF pattern[core + 1] = '?'] AS unobserved,
        bool_or(ambiguous) OVER so_far AS ambiguous, count_if(arrival = 'relabelled') OVER so_far % 2 = 1 AS relabelled
    FROM dies
    WINDOW so_far AS (PARTITION BY die_id ORDER BY valid_from)
),
whole_dies AS (
    SELECT
        histories.node, histories.socket, die_id, valid_from, valid_to,
        if(len(seen) < expected_cores, list_sort(seen || unobserved), seen) AS die_cores,
        CASE
            WHEN ambiguous THEN 'another die with this map moved at the same time'
            WHEN relabelled THEN 'the sockets traded maps: if only the BMC''s tags did, the die is in the other socket'
            WHEN len(seen) < expected_cores AND len(seen) + len(unobserved) <> expected_cores
                THEN 'unobserved positions leave the numbering in doubt'
        END AS die_caveat
    FROM histories
    JOIN socket_days AS days ON days.node = histories.node AND days.socket = histories.socket AND day = first_clean_day
),
-- The days on which cores are missing, and those on which some stopped or started part way through.
odd_days AS (
    SELECT node, socket, day, cores AS missing, kind = 'core loss' AS is_confirmed FROM short_days WHERE kind <> 'sensor dropout'
    UNION ALL BY NAME
    SELECT node, socket, day, true AS is_uneven FROM socket_days WHERE min_n < least($fade_share * max_n, max_n - 2)
),
-- Only these few need to be followed day by day.
changing_dies AS (
    FROM whole_dies AS die
    SEMI JOIN odd_days AS odd ON odd.node = die.node AND odd.socket = die.socket
        AND odd.day BETWEEN if(is_uneven, valid_to, valid_from) AND valid_to
),
os AS (
    SELECT node, day, max(cpus) AS os_cpus FROM os_counts SEMI JOIN changing_dies USING (node) GROUP BY ALL
),
days AS (
    SELECT
        changing_dies.*, day, os_cpus, any_value(missing) AS missing_cores, bool_or(is_confirmed) AS is_confirmed,
        count(is_uneven) > 0 AS is_uneven
    FROM changing_dies JOIN socket_days USING (node, socket) LEFT JOIN odd_days USING (node, socket, day) LEFT JOIN os USING (node, day)
    WHERE day BETWEEN valid_from AND valid_to
    GROUP BY ALL
),
-- An uneven last day has no later day to settle it, so it is a doubtful period of its own.
steps AS (
    SELECT
        *, cores_without(die_cores, coalesce(missing_cores, [])) AS cores,
        (cores, is_uneven) IS DISTINCT FROM lag((cores, is_uneven)) OVER stay AS begins,
        -- CPUs that were offline before the sensor fell silent confirm nothing.
        len(cores) < lag(len(cores)) OVER stay AND os_cpus >= lag(os_cpus) OVER stay AS is_contradicted
    FROM days
    WHERE NOT is_uneven OR day = valid_to
    WINDOW stay AS (PARTITION BY node, socket, valid_from ORDER BY day)
),
periods AS (
    SELECT *, count_if(begins) OVER (PARTITION BY node, socket ORDER BY day) AS period FROM steps
)
SELECT node, socket, die_id, valid_from, valid_to, die_cores AS cores, die_cores, die_caveat, die_caveat AS caveat
FROM whole_dies ANTI JOIN changing_dies USING (node, socket, valid_from)
UNION ALL
SELECT
    node, socket, die_id, min(day), max(day), cores, die_cores, die_caveat,
    coalesce(die_caveat, CASE
        WHEN is_uneven THEN 'a core fell silent or came back during that day'
        WHEN cores <> die_cores AND (bool_or(is_confirmed) IS NOT true OR bool_or(is_contradicted))
            THEN 'a silent core is taken as lost, with no OS count to confirm it'
    END)
FROM periods
GROUP BY node, socket, period, die_id, cores, die_cores, die_caveat, is_uneven;
