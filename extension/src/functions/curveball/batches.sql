-- Continues lists.sql. _harvest_batches has one row per tick, and each batch falls to one of them.
, _harvest_plan AS MATERIALIZED (
    SELECT _harvest_curveball_plan(_harvest_call, _harvest_rows) AS _harvest_planned, _harvest_like
    FROM _harvest_lists
),
_harvest_batches AS (
    SELECT
        _harvest_planned.job AS _harvest_job,
        -- The item of each column of the matrix. DuckDB works out the key, and so the type, when it binds.
        struct_extract(
            _harvest_planned, CASE WHEN typeof(_harvest_like) = 'VARCHAR[]' THEN 'names' ELSE 'numbers' END
        ) AS _harvest_items,
        -- Batches are spread evenly over the ticks, which move the progress bar.
        _harvest_tick.tick * _harvest_planned.batches AS _harvest_place,
        CASE WHEN _harvest_place % ({ticks}) < _harvest_planned.batches THEN _harvest_place // ({ticks}) END
            AS _harvest_batch
    FROM _harvest_ticks({ticks}) AS _harvest_tick, _harvest_plan
)
