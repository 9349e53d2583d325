-- Continues batches.sql.
, _harvest_drawn AS (
    SELECT _harvest_row.draw AS _harvest_draw, _harvest_row.id AS _harvest_id,
        list_select(_harvest_items, _harvest_row.places) AS _harvest_list
    FROM (
        SELECT unnest(_harvest_curveball_matrices(_harvest_batch, _harvest_job)) AS _harvest_row, _harvest_items
        FROM _harvest_batches
    )
)
-- An expression of COLUMNS keeps the column's name. Each COLUMNS has a placeholder, since it must match something.
SELECT * EXCLUDE (_harvest_none, _harvest_also) FROM (
    SELECT
        _harvest_draw AS draw,
        COLUMNS(lambda c: lower(c) IS DISTINCT FROM lower(items::VARCHAR) AND c NOT IN (
            '_harvest_draw', '_harvest_id', '_harvest_list', '_harvest_also'
        )),
        cast_to_type(_harvest_list, COLUMNS(lambda c: lower(c) IN (lower(items::VARCHAR), '_harvest_also')))
    FROM _harvest_drawn
    JOIN (
        SELECT *, NULL AS _harvest_none, NULL::VARCHAR[] AS _harvest_also
        FROM _harvest_source
        WHERE (
            SELECT CASE WHEN 'draw' IN names THEN error('{function}: source has a column named draw; rename it') ELSE true END
            FROM _harvest_columns(source)
        )
    ) USING (_harvest_id)
)
