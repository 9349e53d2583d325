-- One row per core and day of a month. The largest count stands, since two counts may cover the same samples.
-- Reads: month_parts
CREATE OR REPLACE TEMP TABLE new_days AS SELECT DISTINCT day FROM month_parts WHERE is_new;

CREATE OR REPLACE TEMP TABLE largest_counts AS
SELECT node, socket, core, day, max(n) AS n, bool_or(complete) AS complete, min(unobserved) AS unobserved,
    bool_or(from_readings) AS from_readings, min(n) FILTER (n > 0 AND NOT from_readings) < max(n) AS is_disputed
FROM month_parts SEMI JOIN new_days USING (day)
GROUP BY node, socket, core, day;

COPY (
    SELECT node, socket, core, day, n, complete,
        if(from_readings, ($unrecorded::INTEGER[][])[socket + 1], unobserved) AS unobserved, from_readings
    FROM (FROM largest_counts UNION ALL BY NAME FROM month_parts ANTI JOIN new_days USING (day))
    WHERE n > 0
    ORDER BY node, socket, core, day
) TO ($merged) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);

SELECT DISTINCT day AS disputed_day FROM largest_counts WHERE is_disputed;
