-- One row a core and UTC day with a sample. This is harvest_presence, except that a day which the month
-- shares with a neighbour is whole in both, since each month is stored on its own.
CREATE OR REPLACE TEMP TABLE month_daily AS
SELECT node, socket, core, day, n, complete
FROM harvest_presence(
    $data, sockets := $sockets, cores := $cores, unobserved := $unobserved,
    on_incomplete := $on_incomplete, node_type := $node_type, shared_days := 'both'
)
WHERE year_month = $admitted
ORDER BY node, socket, core, day;

SET VARIABLE admitted = (SELECT $admitted FROM month_daily LIMIT 1);

SET VARIABLE folder = 'daily';
.read ingest/write_table.sql
