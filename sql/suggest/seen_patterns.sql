-- One row for each set of cores that a socket reported on some day, and each number of samples.
CREATE OR REPLACE TEMP TABLE seen_patterns AS
WITH socket_days AS (
    SELECT socket, list_sort(list(core)) AS reporting, max(n) AS samples FROM presence WHERE n > 0 GROUP BY node, socket, day
),
unrecorded AS (
    SELECT socket, flatten(list(DISTINCT unobserved::INTEGER[])) AS positions FROM presence WHERE unobserved IS NOT NULL GROUP BY socket
)
SELECT socket, list_sort(list_distinct(seen.reporting)) AS reporting, samples, days,
    list_distinct(coalesce(positions, []) || $unobserved::INTEGER[]) AS unrecorded
FROM (SELECT *, count(*) AS days FROM socket_days GROUP BY ALL) AS seen LEFT JOIN unrecorded USING (socket);
