-- Begins an analysis of $data, whose tables go to $database and whose files go into the folder $files.
-- Reads: nothing
.read publish/open.sql

SET temp_directory = $database || '.tmp';
.read operations/common/check_parameters.sql
