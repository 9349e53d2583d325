-- One row a node.
CREATE OR REPLACE TABLE racks AS
SELECT node, coalesce(TRY_CAST(regexp_extract(node::VARCHAR, '\d+$') AS INTEGER), 0) // $nodes_per_rack AS rack
FROM (SELECT DISTINCT node FROM socket_days)
ORDER BY node;

COMMENT ON TABLE racks IS 'One row a node: the rack that it stands in.';
COMMENT ON COLUMN racks.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN racks.rack IS 'The rack''s number. Lots are runs of consecutive racks.';
