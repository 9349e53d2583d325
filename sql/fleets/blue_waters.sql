-- Blue Waters (NCSA), the negative control: its counters number a node's CPUs from 0 and name no socket.
SET VARIABLE sockets = 1;
SET VARIABLE cores = 32;
SET VARIABLE active = 32;
SET VARIABLE threads_per_core = 1;
SET VARIABLE samples_per_day = 1440;
SET VARIABLE nodes_per_rack = 96;
SET VARIABLE steady_from = NULL::DATE;  -- no days are set aside as commissioning
