-- One row per forecaster. The choice between them is made on the training period alone, by F1 and then by fewer errors.
-- Reads: heat_forecasts
CREATE OR REPLACE TABLE heat_skill AS
WITH outcomes AS (
    SELECT
        forecaster, is_training, count(hazard) AS windows,
        count(*) FILTER (hazard) AS hazards,
        count(*) FILTER (hazard AND forecast) AS hits,
        count(*) FILTER (forecast AND NOT hazard) AS false_alarms
    FROM (VALUES ('classifier'), ('same as the last window')) AS forecasters(forecaster)
    CROSS JOIN (VALUES (true), (false)) AS periods(is_training)
    LEFT JOIN heat_forecasts USING (forecaster, is_training)
    GROUP BY forecaster, is_training
),
scores AS (
    SELECT
        *, hazards - hits + false_alarms AS errors, windows - hazards - false_alarms AS calm_hits,
        2 * hits / nullif(2 * hits + errors, 0) AS f1,
        2 * calm_hits / nullif(2 * calm_hits + errors, 0) AS calm_f1
    FROM outcomes
),
choice AS (
    SELECT forecaster, f1 AS training_f1, row_number() OVER (ORDER BY coalesce(f1, 0) DESC, errors, forecaster = 'classifier') = 1 AS chosen
    FROM scores
    WHERE is_training
)
SELECT
    forecaster, windows, hazards, hits, false_alarms,
    hits / nullif(hits + false_alarms, 0) AS precision,
    hits / nullif(hazards, 0) AS recall,
    f1,
    (hazards * coalesce(f1, 0) + (windows - hazards) * coalesce(calm_f1, 0)) / nullif(windows, 0) AS weighted_f1,
    training_f1, chosen
FROM scores JOIN choice USING (forecaster)
WHERE NOT is_training
ORDER BY forecaster;

COMMENT ON TABLE heat_skill IS 'One row per forecaster: how well it foretold hazards in the test period.';
COMMENT ON COLUMN heat_skill.forecaster IS 'classifier, or the baseline: same as the last window.';
COMMENT ON COLUMN heat_skill.windows IS 'Test windows that follow a window with readings.';
COMMENT ON COLUMN heat_skill.hazards IS 'Those that were hazards.';
COMMENT ON COLUMN heat_skill.hits IS 'Hazards that were forecast.';
COMMENT ON COLUMN heat_skill.false_alarms IS 'Forecasts of a hazard that did not come.';
COMMENT ON COLUMN heat_skill.precision IS 'The share of hazard forecasts that were right. NULL without any.';
COMMENT ON COLUMN heat_skill.recall IS 'The share of hazards that were forecast. NULL without any.';
COMMENT ON COLUMN heat_skill.f1 IS 'The F1 score of the hazard class.';
COMMENT ON COLUMN heat_skill.weighted_f1 IS 'The F1 of both classes, weighted by their size. It flatters when hazards are rare.';
COMMENT ON COLUMN heat_skill.training_f1 IS 'The F1 score within the training period, each window being forecast from those before it.';
COMMENT ON COLUMN heat_skill.chosen IS 'Whether this forecaster did better there, and so gives heat_windows.predicted_hazard.';
