-- One row for each set of cores that a socket reported on some day.
CREATE OR REPLACE TEMP TABLE seen_patterns AS
WITH socket_days AS (
    SELECT socket, list_sort(list(DISTINCT core)) AS reporting, max(n) AS samples,
        list_distinct(coalesce(any_value(unobserved)::INTEGER[], []) || $unobserved::INTEGER[]) AS unrecorded
    FROM presence
    WHERE n > 0
    GROUP BY node, socket, day
)
SELECT socket, reporting, list_sort(unrecorded) AS unrecorded, samples, count(*) AS days FROM socket_days GROUP BY ALL;
