-- One row per window and forecaster. Both forecast the same windows, from earlier ones alone.
-- The classifier takes the majority of the training windows whose lead-up was most like this one's.
-- Reads: window_stress
SET VARIABLE checked = (
    SELECT error(format(
        'harvest operations heat: {} training windows are past the limit of 5,000; lengthen heat_window or set start', count(*)
    ))
    FROM window_stress
    WHERE is_training
    HAVING count(*) > 5000
);

CREATE OR REPLACE TABLE work.heat_forecasts AS
WITH scaled AS (
    SELECT
        window_start, is_training, hazard, last_hazard,
        COLUMNS('^known_') / coalesce(nullif(round(stddev_pop(COLUMNS('^known_')) FILTER (is_training) OVER (), 9), 0), 1)
    FROM window_stress
    WHERE last_hazard IS NOT NULL
),
points AS (
    SELECT window_start, is_training, hazard, last_hazard, [*COLUMNS('^known_')] AS point FROM scaled
),
votes AS (
    SELECT
        now.window_start, now.is_training, now.hazard, now.last_hazard,
        min_by(past.hazard::INTEGER, (round(list_distance(now.point, past.point), 6), past.window_start), $heat_neighbours) AS nearest
    FROM points AS now
    LEFT JOIN points AS past ON past.is_training AND past.window_start < now.window_start
    GROUP BY ALL
)
SELECT
    window_start, is_training, hazard, unnest(['classifier', 'same as the last window']) AS forecaster,
    unnest([coalesce(list_avg(nearest) > 0.5, false), last_hazard]) AS forecast
FROM votes;
