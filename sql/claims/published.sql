-- One row per figure of the study by Seyedkazemi Ardebili, Bidollahkhani and Bartolini, or none for another fleet.
-- Only the comparison uses these values. `figure` is a row of computed_figures, and `needs` one of study_inputs.
-- Where the study is wrong, `corrected` holds the right value and `erratum` the reason.
-- Reads: study_record
CREATE OR REPLACE TABLE work.published AS
FROM read_csv('claims/published.csv', header := true, auto_detect := false, columns := {
    claim: 'VARCHAR', figure: 'VARCHAR', published: 'DOUBLE', tolerance: 'DOUBLE', needs: 'VARCHAR',
    corrected: 'DOUBLE', erratum: 'VARCHAR'
}) WITH ORDINALITY
WHERE (SELECT is_present FROM study_record);
