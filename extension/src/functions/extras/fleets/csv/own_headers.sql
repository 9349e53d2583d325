-- Each file has a layout of its own, which says where it keeps each column.
-- They are listed as JSON, because DuckDB would copy a list of structs whole for each chunk.
SELECT file, {columns}
FROM (
    SELECT file, {cells} AS cells, {layouts}[list_position({paths}, file)]::JSON
        ::STRUCT(places INTEGER[], names VARCHAR[], headings VARCHAR[][], witness INTEGER, last INTEGER) AS layout
    FROM {records}
)
WHERE CASE
    WHEN {is_plain} THEN true
    ELSE coalesce(
        _harvest_csv_is_data(cells, file, layout.names, layout.headings),
        error('harvest_csv: ' || file || ' appeared while the files were read; run the query again')
    )
END
