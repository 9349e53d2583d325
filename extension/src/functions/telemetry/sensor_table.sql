-- The source, with the node to assume if it names none. Files may differ in their columns, since some
-- sources have none for a silent sensor.
WITH _harvest_text_files AS NOT MATERIALIZED (
    SELECT *, _harvest_node_of_file(_harvest_file) AS _harvest_node
    FROM harvest_csv(source, filename := '_harvest_file')
),
_harvest_parquet_files AS NOT MATERIALIZED (
    SELECT *, _harvest_node_of_file(_harvest_file) AS _harvest_node
    FROM read_parquet(source, union_by_name := true, filename := '_harvest_file')
),
_harvest_relation AS NOT MATERIALIZED (
    SELECT *, _harvest_names(source)[1] AS _harvest_node FROM _harvest_source(source)
)
SELECT *, NULL::VARCHAR AS _harvest_nothing
FROM query_table(CASE
    WHEN _harvest_is_saved_table(source) THEN '_harvest_text_files'
    WHEN _harvest_end_in(_harvest_names(source), ['.parquet']) THEN '_harvest_parquet_files'
    ELSE '_harvest_relation'
END)
