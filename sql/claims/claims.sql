-- One row a published figure.
CREATE OR REPLACE TABLE claims AS
WITH lacking AS (
    SELECT claim, arg_min(description, place) AS lacks
    FROM published
    LEFT JOIN study_inputs ON name IS NULL OR name IN string_split(needs, '+')
    WHERE NOT present
    GROUP BY claim
),
compared AS (
    -- The slack only absorbs the rounding of decimal fractions at the very edge.
    SELECT *, if(lacks IS NULL, value, NULL) AS computed, tolerance * (1 + 1e-9) AS reach
    FROM published LEFT JOIN lacking USING (claim) LEFT JOIN computed_figures USING (figure)
)
SELECT
    claim, published, computed, tolerance,
    CASE
        WHEN lacks IS NOT NULL THEN 'not checked'
        WHEN abs(computed - published) <= reach THEN 'reproduced'
        ELSE 'differs'
    END AS status,
    CASE
        WHEN status = 'not checked' THEN 'It needs ' || lacks || '.'
        WHEN status = 'differs' AND abs(computed - corrected) <= reach THEN erratum
        WHEN status = 'differs' THEN 'Unexplained; see ' || figure || '.'
    END AS note
FROM compared
ORDER BY ordinality;

COMMENT ON TABLE claims IS 'One row a figure of the published study of Marconi100: whether this run reproduces it.';
COMMENT ON COLUMN claims.claim IS 'The subject, then the figure.';
COMMENT ON COLUMN claims.published IS 'The study''s value.';
COMMENT ON COLUMN claims.computed IS 'This run''s value. NULL where it is not checked.';
COMMENT ON COLUMN claims.tolerance IS
    'How far apart they may be: 0, half of the last published digit, or Monte-Carlo error.';
COMMENT ON COLUMN claims.status IS 'reproduced, differs or not checked.';
COMMENT ON COLUMN claims.note IS 'Why it differs, or the input that it lacks.';
