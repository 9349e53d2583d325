-- Lots
SET VARIABLE lot_min_sockets = 100;             -- the smallest lot
SET VARIABLE lot_min_rack_share = 0.25::DOUBLE; -- a rack below this share of the median rack is not scanned
SET VARIABLE lot_alpha = 0.01::DOUBLE;          -- the scan's p-value at or below which there are several lots
SET VARIABLE lot_max_count = 5;
SET VARIABLE lot_scan_slice = 0;                -- also scanned alone, as the study does
SET VARIABLE lot_permutations = 4000;
SET VARIABLE lot_rescans = 2000;                -- of each stability scheme
SET VARIABLE lot_folds = 50;                    -- with no more racks than this, each is held out alone
