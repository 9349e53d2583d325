-- One row per change of a socket's map between successive clean days.
-- Reads: boot_days, map_changes, racks
CREATE OR REPLACE TABLE transitions AS
WITH intervals AS (
    SELECT DISTINCT node, day_before, day_after FROM map_changes
)
SELECT node, socket, rack, map_changes.* EXCLUDE (node, socket), coalesce(by_epoch, by_flag) AS rebooted
FROM map_changes
JOIN racks USING (node)
JOIN reboots_between('intervals', 'boot_days') USING (node, day_before, day_after)
ORDER BY node, day_after, socket;

COMMENT ON TABLE transitions IS 'One row per change of a socket''s map between successive clean days.';
COMMENT ON COLUMN transitions.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN transitions.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN transitions.rack IS 'The node''s rack.';
COMMENT ON COLUMN transitions.day_before IS 'The last clean day with the old map.';
COMMENT ON COLUMN transitions.day_after IS 'The first clean day with the new map.';
COMMENT ON COLUMN transitions.slices_before IS 'The old map''s disabled slices, ascending.';
COMMENT ON COLUMN transitions.slices_after IS 'The new map''s disabled slices, ascending.';
COMMENT ON COLUMN transitions.class IS
    'What the change is consistent with: RELABEL (sockets traded maps), NODE-SWAP (all sockets changed), CPU-SWAP (another socket kept its map) or CPU-SWAP? (no other socket was seen to keep its map). No service record confirms it.';
COMMENT ON COLUMN transitions.half_mirror IS 'Whether, in a NODE-SWAP, this socket took the old map of another.';
COMMENT ON COLUMN transitions.pattern_before IS 'The old map, a character per core: 1 active, 0 disabled, ? unobserved.';
COMMENT ON COLUMN transitions.pattern_after IS 'The new map, likewise.';
COMMENT ON COLUMN transitions.steady IS 'Whether the change came after commissioning.';
COMMENT ON COLUMN transitions.rebooted IS 'Whether the node booted between the two days. NULL if the record cannot tell.';
