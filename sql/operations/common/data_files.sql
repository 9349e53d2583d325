-- One row per input, for provenance. An analysis that reads count tables lists their files instead.
-- Reads: nothing
CREATE OR REPLACE TABLE work.input_files AS SELECT 'data' AS folder, unnest([$data], recursive := true) AS file;
