-- Continues batches.sql.
SELECT
    _harvest_row.draw,
    _harvest_row.statistic,
    _harvest_items[_harvest_row.column_a] AS slice_a,
    _harvest_items[_harvest_row.column_b] AS slice_b,
    _harvest_row.value
FROM (
    SELECT unnest(_harvest_curveball_values(_harvest_batch, _harvest_job)) AS _harvest_row, _harvest_items
    FROM _harvest_batches
)
