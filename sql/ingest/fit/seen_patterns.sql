-- One row per socket number, set of cores that reported on some day, and number of samples.
-- Reads: presence

-- The days that are looked at, spread evenly over the record. As a constant, so that the scan can skip the others.
SET VARIABLE seen_days = (
    WITH record AS (SELECT list(day ORDER BY day) AS days FROM (SELECT DISTINCT day FROM presence))
    SELECT days[1 : len(days) : coalesce(ceil(len(days) / $fit_days), 1)::INTEGER] FROM record
);

CREATE OR REPLACE TABLE work.seen_patterns AS
WITH seen_rows AS MATERIALIZED (
    -- The parameters of masks were taken from them, so those need no check.
    SELECT node, socket, day, core, n, unobserved FROM presence WHERE day IN getvariable('seen_days') AND stated IS NOT TRUE
),
days_seen AS (
    SELECT socket, list_sort(list(core)) AS reporting, max(n) AS samples FROM seen_rows WHERE n > 0 GROUP BY node, socket, day
),
unrecorded AS (
    SELECT socket, flatten(list(DISTINCT unobserved::INTEGER[])) AS positions FROM seen_rows WHERE unobserved IS NOT NULL GROUP BY socket
)
SELECT socket, list_sort(list_distinct(seen.reporting)) AS reporting, samples, days,
    list_distinct(coalesce(positions, []) || $unobserved::INTEGER[]) AS unrecorded
FROM (SELECT *, count(*) AS days FROM days_seen GROUP BY ALL) AS seen LEFT JOIN unrecorded USING (socket);

RESET VARIABLE seen_days;
