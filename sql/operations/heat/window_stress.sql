-- One row per window with a reading. The `known_` columns were known when it began, and are NULL after a gap.
-- Reads: heat_periods, heat_thresholds, inlet_readings
CREATE OR REPLACE TABLE work.window_stress AS
WITH windows AS (
    SELECT
        window_start, window_end, is_training, count(*) AS readings, count_if(interpolated)::BIGINT AS interpolated_readings,
        count_if(degrees > stress_degrees) / count(*) AS stressed_share,
        round(avg(degrees - stress_degrees), 6) AS excess,
        stressed_share > $hazard_share AS hazard
    FROM inlet_readings
    JOIN heat_thresholds USING (node)
    JOIN heat_periods USING (window_start)
    WHERE stress_degrees IS NOT NULL
    GROUP BY window_start, window_end, is_training
)
SELECT
    now.*, last.hazard AS last_hazard,
    last.hazard::DOUBLE AS known_hazard,
    sqrt(last.stressed_share) AS known_share,
    sqrt(coalesce(earlier.stressed_share, last.stressed_share)) AS known_earlier_share,
    last.excess AS known_excess,
    last.excess - coalesce(earlier.excess, last.excess) AS known_change
FROM windows AS now
LEFT JOIN windows AS last ON last.window_end = now.window_start
LEFT JOIN windows AS earlier ON earlier.window_end = last.window_start;
