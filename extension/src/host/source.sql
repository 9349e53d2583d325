-- DuckDB binds a CTE only when it is used, so a table's name never reaches harvest_csv.
WITH _harvest_saved_table AS (FROM harvest_csv(source))
FROM query_table(CASE WHEN _harvest_is_saved_table(source) THEN ['_harvest_saved_table'] ELSE _harvest_names(source) END, true)
