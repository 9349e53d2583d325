-- One row a socket: maps with the fleet's own margins, but as far from a typical draw as they can be.
CREATE OR REPLACE TEMP TABLE greedy_maps AS
SELECT unnest(_harvest_greedy_sets(list(disabled_slices ORDER BY node, socket))) AS disabled_slices
FROM mapped_sockets;
