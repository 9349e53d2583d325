-- One row per node: the name of its rack, from the user's table, the user's pattern or the default rule.
-- Reads: reporting_sockets
CREATE OR REPLACE TEMP VIEW no_rack_table AS SELECT '' AS node, '' AS rack WHERE false;
CREATE OR REPLACE TEMP TABLE rack_rows AS FROM harvest_table(coalesce($rack_table, 'no_rack_table'));
SET VARIABLE rack_rows_fit = require_columns(
    concat('rack_table: ', $rack_table), 'rack_rows', ['node', 'rack'], 'give it one row per node, under that header'
);

-- Host names ignore case, and a spreadsheet may have written node 7 as 007 or 7.0.
CREATE OR REPLACE TEMP MACRO node_key(node) AS regexp_replace(lower(trim(node::VARCHAR)), '^0*(\d+)(\.0*)?$', '\1');

CREATE OR REPLACE TABLE work.rack_names AS
WITH nodes AS (
    SELECT DISTINCT node, split_part(node::VARCHAR, '.', 1) AS host FROM reporting_sockets
),
listed AS (
    SELECT node_key(node) AS key, trim(rack::VARCHAR) AS rack FROM rack_rows
),
from_table AS (
    SELECT node, list(DISTINCT rack ORDER BY rack) AS racks
    FROM nodes JOIN listed ON node_key(node) = key
    -- A spreadsheet's #N/A or #REF! names no rack.
    WHERE NOT regexp_full_match(rack, '|#[A-Z].*')
    GROUP BY node
)
SELECT node, CASE
    WHEN $rack_table IS NOT NULL THEN CASE coalesce(len(racks), 0)
        WHEN 1 THEN racks[1]
        WHEN 0 THEN error(format('rack_table: {} gives no rack for node {}; add a row for it', $rack_table, node))
        ELSE error(format('rack_table: {} puts node {} in racks {}; keep one', $rack_table, node, racks))
    END
    WHEN $rack_pattern IS NOT NULL THEN coalesce(
        nullif(regexp_extract(node::VARCHAR, coalesce($rack_pattern, '()'), 1), ''),
        error(format('rack_pattern: the first group of {} finds no rack in node {}; widen it', $rack_pattern, node))
    )
    -- A name such as r12n07 holds its rack. Any other, such as 247 or node247, has its number divided by nodes_per_rack.
    ELSE coalesce(
        nullif(regexp_extract(host, '^(.*\d)\D+\d+$', 1), ''),
        (coalesce(TRY_CAST(regexp_extract(host, '(\d+)\D*$', 1) AS INTEGER), 0) // $nodes_per_rack)::VARCHAR
    )
END AS name
FROM nodes LEFT JOIN from_table USING (node);
