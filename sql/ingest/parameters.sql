-- Deriving the count tables from a raw archive
SET VARIABLE thermal_months = ['*'];            -- names or globs; [] leaves the correlations out
SET VARIABLE thermal_decimate = 5;              -- every fifth time slot is kept
SET VARIABLE thermal_min_rows = 20000;          -- kept slots that a socket needs,
SET VARIABLE thermal_min_share = 0.85::DOUBLE;  -- or this share of them in a month with few days
