-- One row a clean socket-day, with the socket's clean day before it. Its first has NULLs there.
SELECT node, socket, lag(day) OVER history AS day_before, day AS day_after,
    lag(pattern) OVER history AS pattern_before, pattern AS pattern_after
FROM query_table(days)
WHERE clean
WINDOW history AS (PARTITION BY node, socket ORDER BY day)
