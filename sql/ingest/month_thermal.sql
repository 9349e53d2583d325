-- One row per socket and pair of its cores: the correlation of their residual temperatures.
-- Reads: month_daily

-- As constants, so that nothing is scanned for a month without counts, or one that is not wanted.
SET VARIABLE month_to_correlate = (SELECT $month FROM month_daily WHERE thermal_wanted($month) LIMIT 1);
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
WHERE year_month = $month_to_correlate
ORDER BY node, socket, core_a, core_b;

COPY month_thermal TO (month_file('thermal/thermal')) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
