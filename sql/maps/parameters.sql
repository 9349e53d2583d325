-- Racks, the channel and the gate
SET VARIABLE rack_pattern = NULL::VARCHAR;        -- or a regular expression whose first group is a node's rack
SET VARIABLE renumbered_share = 0.25::DOUBLE;     -- gapless sockets beyond chance that close the channel
SET VARIABLE renumbered_confidence = 0.99::DOUBLE;
SET VARIABLE partial_min_sockets = 2;             -- short sockets that make a silent position a missing metric
