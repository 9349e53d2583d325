-- Marconi100 (CINECA): two POWER9 sockets per node. Every other fleet's file overrides these.
SET VARIABLE sockets = 2;
SET VARIABLE cores = 24;                        -- positions on a die
SET VARIABLE active = 'auto';                   -- cores that a sold die has switched on: 16, or a list such as [16, 22]
SET VARIABLE slice_cores = 2;                   -- cores that are switched off together
SET VARIABLE quad_cores = 4;                    -- cores that share a quad
SET VARIABLE threads_per_core = 4;
SET VARIABLE samples_per_day = 'auto';          -- or a number, such as 4320
SET VARIABLE unobserved = []::INTEGER[];        -- positions that the source never records
SET VARIABLE node_type = 'INTEGER';             -- or 'VARCHAR', for host names
SET VARIABLE nodes_per_rack = 20;
SET VARIABLE rack_table = NULL::VARCHAR;        -- or a file with the columns node and rack
SET VARIABLE rack_pattern = NULL::VARCHAR;      -- or a regular expression whose first group is a node's rack
SET VARIABLE steady_from = DATE '2020-06-01';   -- earlier days are commissioning; NULL if there was none
SET VARIABLE holdout_from = DATE '2021-07-01';  -- maps from before this day forecast the later days
