-- One row per node with a model, as SimGrid platforms are built from it. Whole watts have no decimals.
-- Spreadsheets run a cell that begins like a formula, unless an apostrophe comes first.
-- Reads: power_nodes
CREATE OR REPLACE TEMP VIEW simgrid_rows AS
SELECT regexp_replace(node::VARCHAR, '^[=+@\t\r-]', '''\0') AS node,
    regexp_replace(COLUMNS('^(min|max)_power$')::VARCHAR, '\.0$', '') AS "\0", lazy
FROM power_nodes
WHERE readings > 0
ORDER BY power_nodes.node;

COPY (SELECT * EXCLUDE (lazy) FROM simgrid_rows) TO ($files || '/simgrid.csv') (FORMAT csv);
COPY (SELECT * EXCLUDE (lazy) FROM simgrid_rows WHERE lazy) TO ($files || '/simgrid_lazy.csv') (FORMAT csv);
