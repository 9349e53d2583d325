-- One row per window with a reading.
-- Reads: heat_forecasts, heat_skill, window_stress
CREATE OR REPLACE TABLE heat_windows AS
WITH predictions AS (
    SELECT window_start, forecast FROM heat_forecasts JOIN heat_skill USING (forecaster) WHERE chosen AND NOT is_training
)
SELECT
    window_start, if(is_training, 'training', 'test') AS period,
    readings, interpolated_readings, stressed_share, hazard, last_hazard, forecast AS predicted_hazard
FROM window_stress
LEFT JOIN predictions USING (window_start)
ORDER BY window_start;

COMMENT ON TABLE heat_windows IS 'One row per window of time: whether the room was a heat hazard, and what was forecast.';
COMMENT ON COLUMN heat_windows.window_start IS 'The start of the window, in UTC.';
COMMENT ON COLUMN heat_windows.period IS 'training or test. The thresholds, the classifier and the choice of forecaster come from training alone.';
COMMENT ON COLUMN heat_windows.readings IS 'Node readings in the window.';
COMMENT ON COLUMN heat_windows.interpolated_readings IS 'Those that fill a gap.';
COMMENT ON COLUMN heat_windows.stressed_share IS 'The share of readings above their node''s threshold.';
COMMENT ON COLUMN heat_windows.hazard IS 'Whether that share is above hazard_share.';
COMMENT ON COLUMN heat_windows.last_hazard IS 'The label of the window before. NULL if it has no reading.';
COMMENT ON COLUMN heat_windows.predicted_hazard IS 'The forecast of the forecaster chosen in heat_skill. NULL in training and after a gap.';
