-- One row per window length, reader and list of sample totals, with the socket-windows that have that list.
-- Only windows that show the socket's true core set count. A reader who knows of slices pools their cores.
-- Reads: audit_period, audited_sockets, presence

-- As constants, these drop the counts of other months before any join.
SET VARIABLE audit_first_day = (SELECT first_day FROM audit_period);
SET VARIABLE audit_last_day = (SELECT last_day FROM audit_period);

CREATE OR REPLACE TABLE work.audit_profiles AS
WITH period AS (
    SELECT first_day, last_day - first_day + 1 AS days FROM audit_period
),
lengths AS (
    SELECT DISTINCT first_day, days, least(wanted, days) AS window_days
    FROM period, unnest($audit_windows) AS windows(wanted)
),
samples AS (
    SELECT node, socket, core, day, n
    FROM presence
    WHERE day BETWEEN $audit_first_day AND $audit_last_day AND n > 0
),
core_totals AS (
    SELECT
        window_days, node, socket, (day - first_day) // window_days AS window_number, core, sum(n)::BIGINT AS n
    FROM samples, lengths
    WHERE window_number < days // window_days
    GROUP BY ALL
),
windows AS (
    SELECT window_days, node, socket, list(core ORDER BY core) AS cores, list(n ORDER BY core) AS totals
    FROM core_totals
    GROUP BY window_days, node, socket, window_number
),
-- A core's slice, numbered by its first core in the list, so that sockets with other maps look alike.
targets AS MATERIALIZED (
    SELECT node, socket, usual_cores, list_transform(usual_cores, lambda core: len(list_filter(
        usual_cores, lambda other: other // $slice_cores < core // $slice_cores
    ))) AS slices
    FROM audited_sockets
),
profiles AS (
    SELECT window_days, totals, slices, count(*) AS windows
    FROM windows JOIN targets USING (node, socket)
    WHERE cores = usual_cores
    GROUP BY ALL
),
by_reader AS (
    SELECT window_days, 'core' AS reader, totals, windows FROM profiles
    UNION ALL
    SELECT window_days, 'slice', list_transform(list_distinct(slices), lambda slice: list_sum(
        list_filter(totals, lambda n, place: slices[place] = slice)
    )::BIGINT), windows
    FROM profiles
)
SELECT window_days::INTEGER AS window_days, reader, list_sort(totals) AS totals, sum(windows)::BIGINT AS windows
FROM by_reader
GROUP BY ALL;
