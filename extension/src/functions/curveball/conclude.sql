-- Follows a relation _harvest_parts with the rows of parts.sql.
SELECT
    _harvest_row.statistic,
    _harvest_items[_harvest_row.column_a] AS slice_a,
    _harvest_items[_harvest_row.column_b] AS slice_b,
    unnest(_harvest_row.test)
FROM (
    SELECT
        unnest(_harvest_curveball_conclude(
            part, '{function}', current_setting('harvest_simd'), try(parse_formatted_bytes(current_setting('memory_limit')))
        )) AS _harvest_row,
        any_value(item_names) AS _harvest_items
    FROM _harvest_parts
)
