-- Each table of InfluxDB's annotated CSV has a header of its own, which holds until the next.
SELECT {columns}
FROM (
    SELECT file, file_index, c0, {cells} AS cells, c1 = 'result' AND c2 = 'table' AS is_header,
        last_value(if(is_header, cells, NULL) IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING) AS names
    FROM {records}
)
WHERE c0 = '' AND CASE
    WHEN is_header AND list_has_any(cells, {unseen}) THEN error(
        'harvest_csv: ' || file || ' has a later table with another tag for the node; export such tables apart'
    )
    ELSE NOT is_header
END
