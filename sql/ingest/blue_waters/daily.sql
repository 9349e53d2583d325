-- One row per CPU and UTC day with a valid count.
-- Reads: counter_days
COPY (SELECT node, 0 AS socket, cpu AS core, day, n FROM counter_days WHERE status = 'ok' ORDER BY ALL)
TO ($tables || '/daily/daily.parquet');
