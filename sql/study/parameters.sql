-- Structure
SET VARIABLE sweep_thresholds = [0.5, 0.8, 0.9, 0.95, 0.99]::DOUBLE[];
SET VARIABLE overlap_shuffles = 10000;

-- Checks of the curveball sampler
SET VARIABLE mixing_steps = 20000;              -- trades of the chain whose autocorrelation is taken
SET VARIABLE mixing_burn_in = 100;
SET VARIABLE rhat_chains = 8;                   -- from each of two starts
SET VARIABLE rhat_steps = 200;
SET VARIABLE rhat_burn_in = 60;
SET VARIABLE sequential_draws = 1000;
SET VARIABLE sequential_trades_per_socket = 10; -- between two draws

-- The pairwise model
SET VARIABLE pairwise_refits = 2000;            -- rack bootstrap
SET VARIABLE pairwise_simulations = 200;        -- null of the goodness of fit

-- The month of the disclosure audit and the thermal matrix. Where the data lack it, their fullest is taken.
SET VARIABLE study_month = '22-08';

-- Disclosure
SET VARIABLE audit_windows = [1, 7, 31];        -- days that a reader pools
SET VARIABLE audit_deleted_shares = [0.9, 0.99, 0.999, 0.9999]::DOUBLE[];
SET VARIABLE audit_kept_slots = [1, 24];        -- a day
SET VARIABLE audit_run_length = 15;             -- mean samples in a surviving run

-- Thermal coupling
SET VARIABLE pooled_matrix = NULL::VARCHAR;     -- a CSV file of core_a, core_b, r and, if known, sockets
SET VARIABLE thermal_bootstraps = 2000;
SET VARIABLE thermal_grid_path = NULL::VARCHAR; -- a raw month, read once for each of thermal_grids
SET VARIABLE thermal_grids = [20, 60, 300, 900];  -- seconds
SET VARIABLE floorplan_shuffles = 20000;
SET VARIABLE floorplan_orderings = 100;         -- how many of the best orderings to list
-- Each slice's [x, y] in figure 2 of IBM's POWER9 Processor Registers Specification, vol. 1, v1.2.
-- It is scored only on a die with as many slices.
SET VARIABLE die_diagram = [
    [0, 30], [0, 150], [0, 582], [0, 462],
    [486, 30], [486, 150], [486, 582], [486, 462],
    [869, 30], [869, 150], [869, 582], [869, 462]
];
