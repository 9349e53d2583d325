-- One row per socket and period with missing cores. Symptoms with no clean day between them form one episode,
-- which takes its kind from the most serious of them.
-- Reads: clean_runs, fading_days, os_counts, os_departures, short_days
CREATE OR REPLACE TABLE work.episodes AS
WITH symptoms AS (
    SELECT node, socket, first_day, last_day, lost_cores AS cores, os_cpus, expected_cpus, 'core loss' AS kind,
        'os' AS seen_by, false AS is_another_die
    FROM os_departures
    WHERE matched
    UNION ALL
    SELECT node, socket, day, day, cores, os_cpus, expected_cpus, kind, 'silence', is_another_die FROM short_days
    UNION ALL
    SELECT node, socket, day, day, cores, NULL, NULL, 'fading core', 'fade', false FROM fading_days WHERE faded
),
-- Fading days on which the OS kept all its CPUs, so that the sensor stopped and not the core.
cleared_by_os AS (
    SELECT node, day AS first_day, true AS os_is_whole
    FROM os_counts SEMI JOIN fading_days USING (node, day)
    GROUP BY node, day
    HAVING bool_and(cpus >= expected_cpus)
),
dated AS (
    SELECT symptoms.* REPLACE (
            -- A core that fades may be lost, unless the OS kept it or the next clean day shows the same die.
            if(seen_by = 'fade' AND os_is_whole IS NULL AND NOT coalesce(runs.pattern = pattern_before, false),
                'suspected core loss', kind) AS kind
        ),
        CASE WHEN runs.first_day <= symptoms.first_day THEN symptoms.first_day + 1 ELSE runs.first_day END AS next_clean_day
    FROM (FROM symptoms LEFT JOIN cleared_by_os USING (node, first_day)) AS symptoms
    ASOF LEFT JOIN clean_runs AS runs
        ON runs.node = symptoms.node AND runs.socket = symptoms.socket AND runs.last_day > symptoms.first_day
),
ranked AS (
    SELECT *, list_position(['core loss', 'sensor dropout', 'suspected core loss', 'silent core', 'fading core'], kind) AS rank,
        rank = min(rank) OVER (PARTITION BY node, socket, next_clean_day, is_another_die) AS gravest
    FROM dated
)
SELECT node, socket, arg_min(kind, rank) AS kind, min(first_day) AS first_day, max(last_day) AS last_day,
    united_cores(CASE WHEN gravest THEN cores END) AS cores, min(os_cpus) AS os_cpus, max(expected_cpus) AS expected_cpus,
    next_clean_day, is_another_die,
    count(*) FILTER (seen_by = 'silence') AS silent_days, count(*) FILTER (seen_by = 'fade') AS faded_days,
    bool_or(seen_by = 'os') AS os_matched
FROM ranked
GROUP BY node, socket, next_clean_day, is_another_die;
