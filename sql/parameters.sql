-- Every parameter of the pipeline. To change one, set it again after this file.

CREATE TEMP TABLE IF NOT EXISTS preset_variables AS FROM duckdb_variables();  -- so that none is overwritten in silence

.read fleets/marconi100.sql

-- Everywhere
SET VARIABLE seed = 0;
SET VARIABLE threshold = 0.9::DOUBLE;  -- a clean day has more than this share of its samples on every core
SET VARIABLE on_incomplete = 'error';  -- or 'skip' or 'allow', for a month that the gate refuses
SET VARIABLE on_misfit = 'error';  -- or 'warn', for data that do not fit the fleet's parameters
SET VARIABLE fit_days = 16;        -- the days that this check looks at; NULL for all
SET VARIABLE cpu_numbering = 'auto';  -- 'power9': Linux numbers socket 0 first, a core's threads side by side; else 'unknown'

-- Deriving the count tables from a raw archive
SET VARIABLE thermal_months = ['*'];            -- names or globs; [] leaves the correlations out
SET VARIABLE thermal_decimate = 5;              -- every fifth time slot is kept
SET VARIABLE thermal_min_rows = 20000;          -- kept slots that a socket needs,
SET VARIABLE thermal_min_share = 0.85::DOUBLE;  -- or this share of them in a month with few days

-- Tables of readings. NULL takes the usual names.
SET VARIABLE omits_silent = false;     -- true if a sensor that never reports has no column or row at all
SET VARIABLE sensor_pattern = NULL::VARCHAR;
SET VARIABLE node_column = NULL::VARCHAR;
SET VARIABLE timestamp_column = NULL::VARCHAR;
SET VARIABLE sensor_column = NULL::VARCHAR;
SET VARIABLE value_column = NULL::VARCHAR;
SET VARIABLE readings_decimate = 1;    -- correlate every n-th time slot only, to save time and memory
SET VARIABLE readings_min_rows = 100;  -- time slots that a socket needs in a month to be correlated

-- Masks and listings
SET VARIABLE stated = false;  -- a run on those sets it, so that the report does not speak of sensors

-- With --scheduler
SET VARIABLE cluster_min_draws = 1000000;  -- fewer draws than this are made on the machine that runs the command
SET VARIABLE cluster_shares = 64;          -- the tasks into which more are split

-- The channel and the gate
SET VARIABLE renumbered_share = 0.25::DOUBLE;  -- gapless sockets beyond chance that close a channel without gaps
SET VARIABLE renumbered_confidence = 0.99::DOUBLE;
SET VARIABLE partial_min_sockets = 2;          -- short sockets that make a silent position a missing metric

-- Lots
SET VARIABLE lot_min_sockets = 100;              -- the smallest lot
SET VARIABLE lot_min_rack_share = 0.25::DOUBLE;  -- a rack below this share of the median rack is not scanned
SET VARIABLE lot_alpha = 0.01::DOUBLE;           -- the scan's p-value at or below which there are several lots
SET VARIABLE lot_max_count = 5;
SET VARIABLE lot_scan_slice = 0;                 -- also scanned alone, as the study does
SET VARIABLE lot_permutations = 4000;
SET VARIABLE lot_rescans = 2000;                 -- of each stability scheme
SET VARIABLE lot_folds = 50;                     -- with no more racks than this, each is held out alone

-- Lifecycle
SET VARIABLE confidence = 0.95::DOUBLE;
SET VARIABLE rate_draws = 20000;              -- of the rack bootstrap of rates
SET VARIABLE trace_days = 7;                  -- the longest time between a die leaving and arriving
SET VARIABLE fade_cores = 2;                  -- the most cores that stop during one day in a core loss
SET VARIABLE fade_share = 0.8::DOUBLE;        -- they have less than this share of the best core's samples
SET VARIABLE loss_min_share = 0.5::DOUBLE;    -- of a die's cores must report for the rest to count as lost
SET VARIABLE reporting_share = 0.1::DOUBLE;   -- of the sockets must report on a day for the others to count as silent
SET VARIABLE outage_share = 0.25::DOUBLE;     -- of the nodes falling silent on one day are a collector outage,
SET VARIABLE outage_nodes = 10;               -- if they are at least this many
SET VARIABLE boot_samples = 1200;             -- boot-time samples that rule out a reboot on their day
SET VARIABLE gap_bins = [1, 2, 3, 5, 9];      -- first lengths, in days, of the classes of intervals
SET VARIABLE configured_slack = 0.1::DOUBLE;  -- the scheduler may list this share more or fewer nodes

-- The null results
SET VARIABLE hazard_draws = 1000;           -- of the rack bootstrap of hazard ratios
SET VARIABLE concordance_folds = 7;
SET VARIABLE concordance_partitions = 100;  -- with ten, the seed moves the concordance by 0.01
SET VARIABLE concordance_permutations = 499;
SET VARIABLE power_draws = 20000;           -- of the rack bootstrap of power effects
SET VARIABLE power_confidence = 0.9::DOUBLE;
SET VARIABLE power_margin = 5::DOUBLE;      -- watts within which an effect counts as none
SET VARIABLE frozen_days = 3;               -- days in a row with the very same mean that mark a frozen sensor

-- Structure
SET VARIABLE sweep_thresholds = [0.5, 0.8, 0.9, 0.95, 0.99]::DOUBLE[];
SET VARIABLE overlap_shuffles = 10000;

-- The curveball null, and the checks of its sampler
SET VARIABLE draws = 100000;
SET VARIABLE trades = 40;
SET VARIABLE mixing_steps = 20000;               -- trades of the chain whose autocorrelation is taken
SET VARIABLE mixing_burn_in = 100;
SET VARIABLE rhat_chains = 8;                    -- from each of two starts
SET VARIABLE rhat_steps = 200;
SET VARIABLE rhat_burn_in = 60;
SET VARIABLE sequential_draws = 1000;
SET VARIABLE sequential_trades_per_socket = 10;  -- between two draws

-- The pairwise model
SET VARIABLE pairwise_refits = 2000;      -- rack bootstrap
SET VARIABLE pairwise_simulations = 200;  -- null of the goodness of fit

-- The month of the disclosure audit and the thermal matrix. Where the data lack it, their fullest is taken.
SET VARIABLE study_month = '22-08';

-- Disclosure
SET VARIABLE audit_windows = [1, 7, 31];  -- days that a reader pools
SET VARIABLE audit_deleted_shares = [0.9, 0.99, 0.999, 0.9999]::DOUBLE[];
SET VARIABLE audit_kept_slots = [1, 24];  -- a day
SET VARIABLE audit_run_length = 15;       -- mean samples in a surviving run

-- Thermal coupling
SET VARIABLE pooled_matrix = NULL::VARCHAR;       -- a CSV file of core_a, core_b, r and, if known, sockets
SET VARIABLE thermal_bootstraps = 2000;
SET VARIABLE thermal_grid_path = NULL::VARCHAR;   -- a raw month, read once for each of thermal_grids
SET VARIABLE thermal_grids = [20, 60, 300, 900];  -- seconds
SET VARIABLE floorplan_shuffles = 20000;
SET VARIABLE floorplan_orderings = 100;           -- how many of the best orderings to list
-- Each slice's [x, y] in figure 2 of IBM's POWER9 Processor Registers Specification, vol. 1, v1.2.
-- It is scored only on a die with as many slices.
SET VARIABLE die_diagram = [
    [0, 30], [0, 150], [0, 582], [0, 462],
    [486, 30], [486, 150], [486, 582], [486, 462],
    [869, 30], [869, 150], [869, 582], [869, 462]
];

.read setup/session.sql
