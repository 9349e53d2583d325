-- One row per change of a socket's map between successive clean days, with its class.
-- Reads: socket_days, stays
CREATE OR REPLACE TABLE work.map_changes AS
-- These days have been judged already, so only their maps are handed on, and only for the few nodes with a change.
WITH clean_maps AS (
    SELECT node, socket, day, pattern
    FROM socket_days SEMI JOIN (FROM stays WHERE day_before IS NOT NULL) USING (node)
    WHERE clean
)
SELECT *, is_steady(day_after) AS steady FROM harvest_transitions('clean_maps', cores := $cores, slice_cores := $slice_cores);
