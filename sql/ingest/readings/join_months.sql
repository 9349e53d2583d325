-- One row per core and day of the months' counts in the files $counts, written to daily/ under $tables.
-- The last statement gives the month with the most samples, and the positions for which no month has a sensor.
-- Reads: nothing
CREATE OR REPLACE TEMP VIEW month_counts AS FROM read_parquet($counts, union_by_name := true, hive_partitioning := false);

-- As a constant, so that the rows keep their order.
SET VARIABLE unrecorded = (
    SELECT map(list(socket ORDER BY socket), list(cores ORDER BY socket))
    FROM (
        SELECT socket, list_sort(list_reduce(list(DISTINCT unobserved), lambda a, b: list_intersect(a, b))) AS cores
        FROM month_counts
        GROUP BY socket
    )
);

COPY (SELECT * REPLACE (getvariable('unrecorded')[socket] AS unobserved) FROM month_counts) TO ($tables || '/daily/daily.parquet');

SELECT
    (SELECT strftime(date_trunc('month', day), '%y-%m') AS month FROM month_counts GROUP BY month ORDER BY sum(n) DESC, month LIMIT 1)
        AS fullest_month,
    list_sort(list_reduce(map_values($unrecorded), lambda a, b: list_intersect(a, b))) AS unobserved,
    array_to_string([format('socket {}: {}', entry.key, entry.value) FOR entry IN map_entries($unrecorded) IF entry.value <> []], '; ')
        AS unrecorded;
