-- One row per class of change and month, or day in a short record: the events, each the changes of one node on one day.
WITH grain AS (
    SELECT if(max(valid_to) - min(valid_from) > 120, 'month', 'day') AS unit FROM dies
)
SELECT class, date_trunc(unit, day_after)::DATE AS start, unit, count(DISTINCT (node, day_after)) AS events
FROM transitions, grain
GROUP BY ALL
ORDER BY ALL;
