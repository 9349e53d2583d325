-- One row per null model of study/curveball/curveball_tests.sql and socket: the maps that the workers draw from.
-- Reads: lot_sockets, mapped_sockets
SET TimeZone = 'UTC';
.read inputs/run.sql
.read maps/run.sql
.read lots/run.sql
.read study/sockets/mapped_sockets.sql

COPY (
    SELECT 'overall' AS null_model, NULL AS lot, disabled_slices FROM mapped_sockets
    UNION ALL
    SELECT 'within lots', lot, disabled_slices FROM lot_sockets
) TO ($exported_maps) (FORMAT parquet);
