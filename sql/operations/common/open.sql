-- Begins an analysis of $data, whose tables go to $database and whose files go into the folder $files.
-- Reads: nothing
.read publish/open.sql

SET temp_directory = $database || '.tmp';
SET VARIABLE checked = CASE WHEN NOT coalesce($train_share > 0 AND $train_share < 1, false) THEN
    error('harvest operations: train_share must be above 0 and below 1')
END;

-- One row per input, for provenance. An analysis that reads count tables lists their files instead.
CREATE OR REPLACE TABLE work.input_files AS SELECT 'data' AS folder, unnest([$data], recursive := true) AS file;
