-- With --scheduler
SET VARIABLE cluster_min_draws = 1000000;  -- fewer draws than this are made on the machine that runs the command
SET VARIABLE cluster_shares = 64;          -- the tasks into which more are split
