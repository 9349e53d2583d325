-- One row a null of study/curveball/curveball_tests.sql: all that a worker needs to draw from it.
-- With draw.sql and null_tests.sql, these are the three steps of curveball_pvalue, taken apart.
-- Reads: lot_sockets, mapped_sockets
SET TimeZone = 'UTC';
.read inputs/run.sql
.read maps/run.sql
.read lots/run.sql
.read study/sockets/mapped_sockets.sql

COPY (
    WITH nulls AS (
        SELECT 'overall' AS null_model, lists FROM _harvest_curveball_rows('mapped_sockets', 'disabled_slices', NULL)
        UNION ALL
        SELECT 'within lots', lists FROM _harvest_curveball_rows('lot_sockets', 'disabled_slices', 'lot')
    )
    SELECT null_model, _harvest_curveball_plan(options, lists) AS plan
    FROM nulls, _harvest_curveball_options($draws, $trades, NULL, $seed, 'disabled_slices')
) TO ($plans) (FORMAT parquet);
