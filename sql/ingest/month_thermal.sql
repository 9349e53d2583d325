-- One row a socket and pair of its cores: the correlation of their residual temperatures.
SET VARIABLE thermal_rows = (
    SELECT greatest(3, least($thermal_min_rows, ceil($thermal_min_share * count(DISTINCT day) * slots_per_day() / $thermal_decimate)))
    FROM month_daily
);

CREATE OR REPLACE TEMP TABLE month_thermal AS
FROM residual_corr(
    $data, cadence := to_microseconds(86400000000 // slots_per_day()), decimate := $thermal_decimate,
    min_rows := $thermal_rows, sockets := $sockets, cores := $cores, unobserved := $unobserved,
    on_incomplete := $on_incomplete, node_type := $node_type
)
WHERE year_month = CASE WHEN thermal_wanted($admitted) THEN $admitted END
ORDER BY node, socket, core_a, core_b;

SET VARIABLE folder = 'thermal';
.read ingest/write_table.sql
