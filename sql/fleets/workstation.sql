-- One POWER9 workstation, such as a Blackbird. For a Talos II with two processors, set sockets to 2.
SET VARIABLE sockets = 1;
SET VARIABLE active = [4, 8, 18, 22];  -- the parts that are sold
SET VARIABLE slice_cores = 1;          -- the small parts keep one core of a pair
SET VARIABLE node_type = 'VARCHAR';
SET VARIABLE nodes_per_rack = 1;
SET VARIABLE steady_from = NULL::DATE;  -- no days are set aside as commissioning
