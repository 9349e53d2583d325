-- One row a window with a reading.
CREATE OR REPLACE TABLE heat_windows AS
WITH model AS (
    SELECT
        list(window_start ORDER BY window_start) FILTER (window_start >= $test_start) AS tested,
        _harvest_classify(
            list(features ORDER BY window_start) FILTER (window_start < $test_start),
            list(hazard ORDER BY window_start) FILTER (window_start < $test_start),
            list(features ORDER BY window_start) FILTER (window_start >= $test_start),
            $heat_penalty, $seed
        ) AS predictions
    FROM window_stress
    WHERE features IS NOT NULL
)
SELECT
    window_start, if(window_start < $test_start, 'training', 'test') AS period,
    readings, interpolated_readings, stressed_share, hazard, last_hazard, predicted_hazard
FROM window_stress
LEFT JOIN (SELECT unnest(tested) AS window_start, unnest(predictions) AS predicted_hazard FROM model) USING (window_start)
ORDER BY window_start;

COMMENT ON TABLE heat_windows IS 'One row a window of time: whether the room was a heat hazard, and what was forecast.';
COMMENT ON COLUMN heat_windows.window_start IS 'The start of the window, in UTC.';
COMMENT ON COLUMN heat_windows.period IS 'training or test. Thresholds and classifier come from training alone.';
COMMENT ON COLUMN heat_windows.readings IS 'Node readings in the window.';
COMMENT ON COLUMN heat_windows.interpolated_readings IS 'Those that fill a gap.';
COMMENT ON COLUMN heat_windows.stressed_share IS 'The share of readings above their node''s threshold.';
COMMENT ON COLUMN heat_windows.hazard IS 'Whether that share is above hazard_share.';
COMMENT ON COLUMN heat_windows.last_hazard IS 'The label of the window before. NULL if it has no reading.';
COMMENT ON COLUMN heat_windows.predicted_hazard IS 'The classifier''s forecast, from the two windows before. NULL in training and after a gap.';
