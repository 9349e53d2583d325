-- One row a socket with a map.
CREATE OR REPLACE TEMP TABLE mapped_sockets AS
SELECT node, socket, rack, lot, disabled_slices, supporting_days
FROM maps JOIN lots USING (rack)
WHERE disabled_slices IS NOT NULL
ORDER BY node, socket;

-- Each of them twice: under its lot, and under 'all'.
CREATE OR REPLACE TEMP VIEW sockets_by_lot AS
SELECT * REPLACE (unnest(['all', lot]) AS lot) FROM mapped_sockets;

SET VARIABLE several_lots = (SELECT count(DISTINCT lot) > 1 FROM mapped_sockets);
