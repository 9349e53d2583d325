-- Every parameter of the operations scripts. Read it after ../parameters.sql, which describes the fleet.

-- What to read of an archive or a table of readings
SET VARIABLE nodes = NULL::VARCHAR[];                     -- or a list, for these nodes alone
SET VARIABLE start = NULL::TIMESTAMP;                     -- UTC, included
SET VARIABLE stop = NULL::TIMESTAMP;                      -- UTC, excluded
SET VARIABLE aggregate_step = INTERVAL 15 MINUTE;
SET VARIABLE label_check = 'batchs::client::state';       -- the Nagios check whose state labels a node
SET VARIABLE train_share = 0.8::DOUBLE;                   -- of the time, for anomalies and room heat

-- Alerts and the ledger
SET VARIABLE on_malformed = 'error';                      -- or 'skip', which lists the lines in skipped_lines
SET VARIABLE count_injected = false;                      -- take the tripwire's own injected faults for real
SET VARIABLE core_id_counts = 'socket cores';             -- or 'node cpus', where core_id is Linux's CPU number
SET VARIABLE map_reach_days = 7;                          -- how long a map is trusted beyond the telemetry's ends
SET VARIABLE alert_window = INTERVAL 1 HOUR;
SET VARIABLE warning_events = 3;                          -- on one core
SET VARIABLE critical_events = 10;                        -- on one core
SET VARIABLE critical_cores = 3;                          -- of one node
SET VARIABLE emergency_sockets = 2;                       -- of one node
SET VARIABLE confirm_window = INTERVAL 30 MINUTE;
SET VARIABLE confirm_operations = 3;
SET VARIABLE float_operations = '(?i)(^|[^a-z])(fp|b?f16|f32|f64|b?float|double|fma|[sd]gemm)';
SET VARIABLE batch_window = INTERVAL 14 DAY;
SET VARIABLE batch_nodes = 5;
SET VARIABLE batch_alpha = 0.05::DOUBLE;
SET VARIABLE taint_key = 'sdc-defect';

-- Thermal drift
SET VARIABLE drift_quantile = 0.1::DOUBLE;                -- a day alerts if all but this share of it is off the baseline
SET VARIABLE drift_min_degrees = 2::DOUBLE;               -- by more than this
SET VARIABLE drift_soft_alerts = 3;                       -- so many such days in a row make a hard alert
SET VARIABLE drift_warm_up_days = 3;                      -- days of a new die that only build its baseline
SET VARIABLE drift_min_sd = 0.5::DOUBLE;                  -- degrees: the least standard deviation behind drift_alerts.z

-- Node power
SET VARIABLE lazy_watts = 450::DOUBLE;                    -- a node with a lower median is lazy

-- Node anomalies
SET VARIABLE label_columns = ['nagios_state', 'value'];   -- a table's label is the first of these that it has
SET VARIABLE ignored_columns = ['nagios_drained'];        -- neither label nor sensor
SET VARIABLE anomaly_memory = INTERVAL 6 HOUR;
SET VARIABLE anomaly_max_z = 5::DOUBLE;                   -- so that one sensor cannot decide a score alone
SET VARIABLE anomaly_folds = 5;
SET VARIABLE anomaly_min_labels = 10;                     -- of each kind, for a fold to have an AUC
SET VARIABLE anomaly_drivers = 3;                         -- sensors named for each score

-- Room heat
SET VARIABLE heat_step = INTERVAL 10 MINUTE;              -- raw readings are averaged over this
SET VARIABLE heat_window = INTERVAL 6 HOUR;               -- daily tables have steps and windows of a day
SET VARIABLE heat_max_gap = INTERVAL 1 HOUR;              -- the longest gap that is interpolated
SET VARIABLE heat_daily_column = 'ambient_mean';          -- or 'ambient_max'
SET VARIABLE stress_quantile = 0.95::DOUBLE;
SET VARIABLE hazard_share = 0.05::DOUBLE;
SET VARIABLE heat_neighbours = 5;                         -- the training windows that vote in the classifier

.read setup/declare_parameters.sql
