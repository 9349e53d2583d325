-- One row per socket with a map.
-- Reads: lots, maps
CREATE OR REPLACE TABLE work.mapped_sockets AS
SELECT node, socket, rack, lot, disabled_slices, supporting_days
FROM maps JOIN lots USING (rack)
WHERE disabled_slices IS NOT NULL
ORDER BY node, socket;

-- Each of them twice: under its lot, and under 'all'.
CREATE OR REPLACE VIEW work.sockets_by_lot AS
SELECT * REPLACE (unnest(['all', lot]) AS lot) FROM mapped_sockets;

-- The same sockets if they fall into several lots, and none if the fleet is one lot.
CREATE OR REPLACE VIEW work.lot_sockets AS
FROM mapped_sockets WHERE (SELECT count(DISTINCT lot) > 1 FROM mapped_sockets);
