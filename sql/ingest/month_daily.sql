-- One row per core and UTC day with a sample. This is harvest_presence, except that a day which the month
-- shares with a neighbour is whole in both, since each month is stored on its own.
-- Reads: month_faults

-- As a constant, so that no other month is scanned, and none if this one is skipped.
SET VARIABLE month_to_count = (SELECT $month FROM month_faults WHERE NOT is_skipped);

CREATE OR REPLACE TEMP TABLE month_daily AS
SELECT node, socket, core, day, n, complete
FROM harvest_presence(
    $data, sockets := $sockets, cores := $cores, unobserved := $unobserved,
    on_incomplete := $on_incomplete, node_type := $node_type, shared_days := 'both'
)
WHERE year_month = $month_to_count
ORDER BY node, socket, core, day;

COPY month_daily TO (month_file('daily/daily')) (FORMAT parquet, COMPRESSION zstd, WRITE_EMPTY_FILE false);
