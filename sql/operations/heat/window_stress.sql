-- One row a window with a reading, and what was known when it began.
CREATE OR REPLACE TEMP TABLE window_stress AS
WITH windows AS (
    SELECT
        window_start, count(*) AS readings, count_if(interpolated)::BIGINT AS interpolated_readings,
        count_if(degrees > stress_degrees) / count(*) AS stressed_share,
        round(avg(degrees - stress_degrees), 6) AS excess,
        stressed_share > $hazard_share AS hazard
    FROM inlet_readings
    JOIN heat_thresholds USING (node)
    WHERE stress_degrees IS NOT NULL
    GROUP BY window_start
)
SELECT
    now.*, last.hazard AS last_hazard,
    CASE WHEN last.hazard IS NOT NULL THEN [
        last.hazard::DOUBLE,
        sqrt(last.stressed_share),
        sqrt(coalesce(earlier.stressed_share, last.stressed_share)),
        last.excess,
        coalesce(last.excess - earlier.excess, 0)
    ] END AS features
FROM windows AS now
LEFT JOIN windows AS last ON last.window_start = now.window_start - $window_length
LEFT JOIN windows AS earlier ON earlier.window_start = last.window_start - $window_length;
