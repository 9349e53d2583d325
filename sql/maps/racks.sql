-- One row per node, with its rack's number. Names such as r1 and r2 keep their numbers; others are numbered in sort order.
-- Reads: rack_names
CREATE OR REPLACE TABLE racks AS
WITH names AS (
    SELECT DISTINCT name, regexp_extract(name, '^\D*') AS prefix,
        TRY_CAST(regexp_extract(name, '^\D*(\d+)$', 1) AS INTEGER) AS number,
        -- Numbers are padded with zeros, so that a9 sorts before a10.
        regexp_replace(regexp_replace(name, '(\d+)', '0000000000\1', 'g'), '0*(\d{10})', '\1', 'g') AS padded
    FROM rack_names
),
numbered AS (
    SELECT name, CASE
        WHEN count(DISTINCT prefix) OVER () = 1 AND count(DISTINCT number) OVER () = count(*) OVER () THEN number
        ELSE row_number() OVER (ORDER BY padded, name) - 1
    END::INTEGER AS rack
    FROM names
)
SELECT node, rack, name AS rack_name
FROM rack_names JOIN numbered USING (name)
ORDER BY node;

COMMENT ON TABLE racks IS 'One row per node: the rack that it stands in.';
COMMENT ON COLUMN racks.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN racks.rack IS 'The rack''s number. Lots are runs of consecutive racks.';
COMMENT ON COLUMN racks.rack_name IS 'The rack as the rack table or the node''s name spells it.';
