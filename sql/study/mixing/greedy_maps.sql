-- One row per socket: maps with the fleet's own margins, but as far from a typical draw as they can be.
-- Reads: mapped_sockets
CREATE OR REPLACE TABLE work.greedy_maps AS
SELECT unnest(harvest_greedy_sets(list(disabled_slices ORDER BY node, socket))) AS disabled_slices
FROM mapped_sockets;
