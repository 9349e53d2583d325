-- Summit (ORNL): two POWER9 sockets of 22 cores a node. Its cadence, 10 s or 1 min, is measured.
SET VARIABLE active = 22;
SET VARIABLE unobserved = [13];  -- the published tables have no column for it
SET VARIABLE node_type = 'VARCHAR';
SET VARIABLE nodes_per_rack = 18;
SET VARIABLE steady_from = NULL::DATE;  -- no days are set aside as commissioning
