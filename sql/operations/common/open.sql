-- Begins an analysis of $data, whose tables go to $database and whose files go into the folder $files.
.read publish/open.sql
.read operations/common/selection.sql

SET temp_directory = $database || '.tmp';
SET VARIABLE checked = CASE WHEN NOT coalesce($train_share > 0 AND $train_share < 1, false) THEN
    error('harvest operations: train_share must be above 0 and below 1')
END;

-- Spreadsheets run a cell that begins like a formula, unless an apostrophe comes first.
CREATE OR REPLACE TEMP MACRO as_cell(text) AS regexp_replace(text::VARCHAR, '^[=+@\t\r-]', '''\0');
