-- One row per window with a reading: the earlier ones are for training, the rest for the test.
-- Reads: inlet_readings
CREATE OR REPLACE TABLE work.heat_periods AS
SELECT window_start, row_number() OVER (ORDER BY window_start) <= floor(count(*) OVER () * $train_share) AS is_training
FROM (SELECT DISTINCT window_start FROM inlet_readings);
