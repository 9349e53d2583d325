-- Lifecycle. The first two are dates of Marconi100's record.
SET VARIABLE steady_from = DATE '2020-06-01';    -- earlier days are commissioning; NULL if there was none
SET VARIABLE holdout_from = DATE '2021-07-01';   -- maps from before this day forecast the later days
SET VARIABLE confidence = 0.95::DOUBLE;
SET VARIABLE rate_draws = 20000;                 -- of the rack bootstrap of rates
SET VARIABLE trace_days = 7;                     -- the longest time between a die leaving and arriving
SET VARIABLE fade_cores = 2;                     -- the most cores that stop during one day in a core loss
SET VARIABLE fade_share = 0.8::DOUBLE;           -- they have less than this share of the best core's samples
SET VARIABLE loss_min_share = 0.5::DOUBLE;       -- of a die's cores must report for the rest to count as lost
SET VARIABLE boot_samples = 1200;                -- boot-time samples that rule out a reboot on their day
SET VARIABLE gap_bins = [1, 2, 3, 5, 9];         -- first lengths, in days, of the classes of intervals
SET VARIABLE configured_slack = 0.1::DOUBLE;     -- the scheduler may list this share more or fewer nodes
