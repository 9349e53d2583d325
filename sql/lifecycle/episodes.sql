-- One row a socket and spell of missing cores. Symptoms with no clean day between them are one spell,
-- and the gravest of them names it.
CREATE OR REPLACE TEMP TABLE episodes AS
WITH symptoms AS (
    SELECT node, socket, first_day, last_day, lost_cores AS cores, os_cpus, 'core loss' AS kind, 'os' AS seen_by
    FROM os_departures
    WHERE matched
    UNION ALL
    SELECT node, socket, day, day, silent_cores, os_cpus,
        CASE
            WHEN os_cpus >= node_cpus() THEN 'sensor dropout'
            WHEN cause = 'deconfiguration' OR all_full THEN 'core loss'
            ELSE 'silent core'
        END,
        'silence'
    FROM irregular_days
    WHERE n_cores < $active AND cause <> 'reconfiguration'
    UNION ALL
    SELECT node, socket, day, day, cores, NULL, 'fading core', 'fade' FROM fading_days WHERE faded
),
dated AS (
    SELECT symptoms.*, list_position(['core loss', 'sensor dropout', 'silent core', 'fading core'], kind) AS rank,
        day_after AS next_clean_day
    FROM symptoms
    ASOF LEFT JOIN (FROM clean_steps SEMI JOIN symptoms USING (node, socket)) AS steps
        ON steps.node = symptoms.node AND steps.socket = symptoms.socket AND day_after > first_day
),
ranked AS (
    SELECT *, rank = min(rank) OVER (PARTITION BY node, socket, next_clean_day) AS gravest FROM dated
)
SELECT node, socket, arg_min(kind, rank) AS kind, min(first_day) AS first_day, max(last_day) AS last_day,
    united_cores(CASE WHEN gravest THEN cores END) AS cores, min(os_cpus) AS os_cpus, next_clean_day,
    count(*) FILTER (seen_by = 'silence') AS silent_days, count(*) FILTER (seen_by = 'fade') AS faded_days,
    bool_or(seen_by = 'os') AS os_matched
FROM ranked
GROUP BY node, socket, next_clean_day;
