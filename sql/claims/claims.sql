-- One row per published figure.
-- Reads: changed_parameters, computed_figures, published, study_inputs
CREATE OR REPLACE TABLE claims AS
WITH compared AS (
    SELECT
        claim, figure, script, published, tolerance, corrected, erratum, ordinality,
        CASE WHEN NOT present THEN study_inputs.description END AS lacks,
        CASE WHEN lacks IS NULL THEN value END AS computed,
        -- The slack only absorbs the rounding of decimal fractions at the very edge.
        tolerance * (1 + 1e-9) AS reach
    FROM described('published', '')
    LEFT JOIN study_inputs ON name = needs
    LEFT JOIN computed_figures USING (figure)
),
changes AS (
    SELECT string_agg(format('{} is {}, not {}', name, value, study_value), '; ' ORDER BY name) AS changes
    FROM changed_parameters
)
SELECT
    claim, published, computed, tolerance,
    CASE
        WHEN lacks IS NOT NULL THEN 'not checked'
        WHEN abs(computed - published) <= reach THEN 'reproduced'
        WHEN abs(computed - corrected) <= reach OR changes IS NULL THEN 'differs'
        ELSE 'changed'
    END AS status,
    CASE
        WHEN status = 'not checked' THEN 'It needs ' || lacks || '.'
        WHEN status = 'changed' AND computed IS NULL THEN 'This run has no such figure: ' || changes || '.'
        WHEN status = 'changed' THEN 'The method differs from the study''s: ' || changes || '.'
        WHEN status = 'differs' AND abs(computed - corrected) <= reach THEN erratum
        WHEN status = 'differs' THEN 'Unexplained; see ' || figure || '.'
    END AS note,
    figure, script
FROM compared, changes
ORDER BY ordinality;

COMMENT ON TABLE claims IS
    'One row per figure of the published study of Marconi100: whether this run reproduces it. Empty for other data.';
COMMENT ON COLUMN claims.claim IS 'The subject, then the figure.';
COMMENT ON COLUMN claims.published IS 'The study''s value.';
COMMENT ON COLUMN claims.computed IS 'This run''s value. NULL where it is not checked, or the run has no such figure.';
COMMENT ON COLUMN claims.tolerance IS
    'How far apart they may be: 0, half of the last published digit, or Monte-Carlo error.';
COMMENT ON COLUMN claims.status IS 'reproduced, changed (it moved, and so did a parameter), differs or not checked.';
COMMENT ON COLUMN claims.note IS 'The changed parameters, why it differs, or the input that it lacks.';
COMMENT ON COLUMN claims.figure IS 'Where the value is: the table, the keys of its row and its column, with / between.';
COMMENT ON COLUMN claims.script IS 'The script that computes it, as a path under sql/.';
