-- The plan travels in a list of one. DuckDB gathers the small chunks of a join that has no list column,
-- which would hand many ticks to one thread and run the progress bar to its end at once.
WITH _harvest_plan AS MATERIALIZED (
    SELECT _harvest_curveball_plan(options, lists) AS plan
    FROM _harvest_curveball_options(draws, trades, statistic, seed, items),
        _harvest_curveball_rows(source, items, strata)
),
_harvest_draws AS (
    SELECT list(_harvest_curveball_draw(plan, tick)) AS parts
    FROM _harvest_ticks(_harvest_curveball_parts(TRY_CAST(draws AS UBIGINT))), _harvest_plan
)
SELECT unnest(_harvest_curveball_conclude(plan, parts), recursive := true)
FROM _harvest_plan, _harvest_draws
