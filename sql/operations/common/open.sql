-- Begins an analysis of $data, whose tables go to $database and whose files go into the folder $files.
-- Reads: nothing
.read publish/open.sql

SET temp_directory = $database || '.tmp';
.read operations/common/check_parameters.sql

-- One row per input, for provenance. An analysis that reads count tables lists their files instead.
CREATE OR REPLACE TABLE work.input_files AS SELECT 'data' AS folder, unnest([$data], recursive := true) AS file;
