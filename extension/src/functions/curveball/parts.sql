-- Continues batches.sql. _harvest_parts has one row per wanted batch.
, _harvest_parts AS (
    SELECT
        unnest(CASE WHEN {wanted} THEN [_harvest_curveball_draw(_harvest_batch, _harvest_job, '{function}')] END)
            AS part,
        CASE WHEN _harvest_batch = 0 THEN _harvest_items END AS item_names
    FROM _harvest_batches
)
