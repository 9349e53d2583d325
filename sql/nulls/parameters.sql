-- The null results
SET VARIABLE hazard_draws = 1000;                -- of the rack bootstrap of hazard ratios
SET VARIABLE concordance_folds = 7;
SET VARIABLE concordance_partitions = 10;
SET VARIABLE concordance_permutations = 499;
SET VARIABLE power_draws = 20000;                -- of the rack bootstrap of power effects
SET VARIABLE power_confidence = 0.9::DOUBLE;
SET VARIABLE power_margin = 5::DOUBLE;           -- watts within which an effect counts as none
SET VARIABLE frozen_days = 3;                    -- days in a row with the very same mean that mark a frozen sensor
