-- One row per socket-day with more or fewer cores than a die has.
-- Reads: os_counts, power_days, socket_days, stays
CREATE OR REPLACE TABLE irregular_days AS
WITH days AS (
    FROM socket_days WHERE reason IN ('too few cores', 'too many cores')
),
os AS (
    SELECT node, day, min(cpus) AS os_cpus, expected_cpus FROM os_counts SEMI JOIN days USING (node, day) GROUP BY ALL
),
power AS (
    SELECT node, socket, day, bool_or(count > threshold_n) AS power_reported
    FROM power_days JOIN days USING (node, socket, day)
    GROUP BY node, socket, day
),
compared AS (
    SELECT days.*, old.cores AS before, list_distinct(list_concat(old.cores, new.cores)) AS both_maps
    FROM days
    ASOF LEFT JOIN stays AS old ON old.node = days.node AND old.socket = days.socket AND old.first_day < day
    ASOF LEFT JOIN stays AS new ON new.node = days.node AND new.socket = days.socket AND new.last_day > day
)
SELECT
    node, socket, day, n_cores, min_n > threshold_n AS all_full, pattern,
    CASE
        WHEN before IS NULL THEN 'no earlier map'
        WHEN NOT list_has_all(before, cores) THEN 'reconfiguration'
        WHEN os_cpus IS NULL THEN 'no OS record'
        WHEN os_cpus >= expected_cpus THEN 'sensor dropout'
        ELSE 'deconfiguration'
    END AS cause,
    silent_among(before, pattern) AS silent_cores, array_to_string(silent_cores, ' ') AS silent_cores_text,
    CASE
        WHEN reason = 'too few cores' THEN NULL
        WHEN NOT list_has_all(both_maps, cores) THEN 'outside'
        WHEN list_has_all(cores, both_maps) THEN 'equal'
        ELSE 'subset'
    END AS against_both_maps,
    os_cpus, power_reported, expected_cores, expected_cpus
FROM compared LEFT JOIN os USING (node, day) LEFT JOIN power USING (node, socket, day)
ORDER BY node, socket, day;

COMMENT ON TABLE irregular_days IS 'One row per socket and day on which more or fewer cores report than a die has.';
COMMENT ON COLUMN irregular_days.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN irregular_days.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN irregular_days.day IS 'The UTC day.';
COMMENT ON COLUMN irregular_days.n_cores IS 'The cores with a sample.';
COMMENT ON COLUMN irregular_days.all_full IS 'Whether each of them is fully sampled.';
COMMENT ON COLUMN irregular_days.pattern IS 'A character per core: 1 reports, 0 silent, ? unobserved.';
COMMENT ON COLUMN irregular_days.cause IS
    'The first that fits: no earlier map, reconfiguration (a core outside that map), no OS record, sensor dropout (the OS has every CPU) or deconfiguration.';
COMMENT ON COLUMN irregular_days.silent_cores IS 'The cores of the last clean day that do not report.';
COMMENT ON COLUMN irregular_days.silent_cores_text IS 'The same, separated by spaces, for tools without lists.';
COMMENT ON COLUMN irregular_days.against_both_maps IS
    'With too many cores, how they compare with the maps before and after together: equal, subset or outside.';
COMMENT ON COLUMN irregular_days.os_cpus IS 'The fewest logical CPUs that the node''s OS showed that day.';
COMMENT ON COLUMN irregular_days.power_reported IS 'Whether the socket''s power sensor was fully sampled. NULL without a record.';
COMMENT ON COLUMN irregular_days.expected_cores IS 'The cores that the die should have.';
COMMENT ON COLUMN irregular_days.expected_cpus IS 'The logical CPUs that the OS should have shown. NULL without an OS record.';
