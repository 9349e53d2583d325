-- One row per socket and period in which Linux numbered the same cores of the same die: `cores`, in that order.
-- A lost core gives up its number, while a core whose sensor is silent keeps it. `caveat` says what is in doubt.
-- A day on which the numbering changed belongs to no period.
-- Reads: dies, os_counts, socket_days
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
        histories.node, histories.socket, die_id, valid_from, valid_to, seen,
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
-- Cores are silent on these days, whoever is to blame, or some stopped or started part way through.
unusual_days AS (
    SELECT
        node, socket, day, valid_from, valid_to, min_n < least($fade_share * max_n, max_n - 2) AS is_uneven,
        if(n_cores < len(seen), [core FOR core IN seen IF pattern[core + 1] <> '1'], NULL) AS silent
    FROM (FROM socket_days WHERE NOT clean) JOIN whole_dies USING (node, socket)
    WHERE day BETWEEN valid_from AND valid_to AND (n_cores < len(seen) OR is_uneven)
),
os AS (
    SELECT node, day, max(cpus) AS most_cpus, max(expected_cpus - cpus) AS absent_cpus
    FROM os_counts SEMI JOIN unusual_days USING (node)
    GROUP BY ALL
),
losses AS (
    SELECT
        unusual_days.*, if(absent_cpus <= 0, NULL, silent) AS lost,
        absent_cpus = $threads_per_core * sum(len(silent)) OVER (PARTITION BY node, day) AS is_confirmed
    FROM unusual_days LEFT JOIN os USING (node, day)
),
-- Only these few stays need to be followed day by day.
changing AS (
    SELECT DISTINCT node, socket, valid_from, valid_to FROM losses WHERE lost IS NOT NULL OR is_uneven AND day = valid_to
),
-- An uneven last day has no later day to settle it, so it is a doubtful period of its own.
steps AS (
    SELECT
        node, socket, valid_from, day, coalesce(lost, []) AS lost_cores, is_uneven IS true AS is_unsettled, is_confirmed,
        (lost_cores, is_unsettled) IS DISTINCT FROM lag((lost_cores, is_unsettled)) OVER stay AS begins,
        -- CPUs that were offline before the sensor fell silent confirm nothing.
        len(lost_cores) > lag(len(lost_cores)) OVER stay AND most_cpus >= lag(most_cpus) OVER stay AS is_contradicted
    FROM changing JOIN socket_days USING (node, socket)
    LEFT JOIN losses USING (node, socket, day, valid_from, valid_to)
    LEFT JOIN os USING (node, day)
    WHERE day BETWEEN valid_from AND valid_to AND (is_uneven IS NOT true OR day = valid_to)
    WINDOW stay AS (PARTITION BY node, socket, valid_from ORDER BY day)
),
periods AS (
    SELECT
        node, socket, valid_from, min(day) AS first_day, max(day) AS last_day, lost_cores,
        CASE
            WHEN is_unsettled THEN 'a core fell silent or came back during that day'
            WHEN len(lost_cores) > 0 AND (bool_or(is_confirmed) IS NOT true OR bool_or(is_contradicted))
                THEN 'a silent core is taken as lost, with no OS count to confirm it'
        END AS doubt
    FROM (SELECT *, count_if(begins) OVER (PARTITION BY node, socket ORDER BY day) AS period FROM steps)
    GROUP BY node, socket, valid_from, period, lost_cores, is_unsettled
)
SELECT
    node, socket, die_id, coalesce(first_day, whole_dies.valid_from) AS valid_from, coalesce(last_day, valid_to) AS valid_to,
    cores_without(die_cores, coalesce(lost_cores, [])) AS cores, die_cores, die_caveat, coalesce(die_caveat, doubt) AS caveat
FROM whole_dies LEFT JOIN periods USING (node, socket, valid_from);
