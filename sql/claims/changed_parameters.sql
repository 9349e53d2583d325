-- One row per parameter of the method that differs from its value in study_parameters.csv.
-- That file is apart from parameters.sql, so that editing a default counts as a change too.
-- Reads: nothing
CREATE OR REPLACE TABLE work.changed_parameters AS
SELECT name, run.value, study.value AS study_value
FROM read_csv('claims/study_parameters.csv', header := true, all_varchar := true) AS study
JOIN run_parameters AS run USING (name)
WHERE coalesce(TRY_CAST(run.value AS DOUBLE) <> TRY_CAST(study.value AS DOUBLE), run.value <> study.value);
