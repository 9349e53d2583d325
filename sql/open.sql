-- Opens the pipeline's two databases: the results at $database, and beside it the working tables that stages hand on.
-- The table work_format has one row, which marks the second as harvest's and gives the version of its layout.
-- Reads: nothing
.bail on
.read setup/check_spelling.sql
.read publish/open.sql

USE results;
DETACH work;
ATTACH beside_database('.work.duckdb') AS work;
SET search_path = 'results.main,work.main';

SET VARIABLE checked = (
    WITH strangers AS (
        SELECT '.work.duckdb' AS suffix
        FROM duckdb_columns()
        WHERE database_name = 'work' AND NOT internal
        HAVING NOT bool_or(table_name = 'work_format' AND column_name = 'harvest_format_version')
        UNION ALL
        SELECT '.reopen.sql'
        FROM read_blob(escape_glob(beside_database('.reopen.sql')))
        WHERE NOT starts_with(content::VARCHAR, '-- Reopens a finished run.')
    )
    SELECT error(format('{} is in the way: harvest did not write it; move it away', beside_database(suffix))) FROM strangers
);
CREATE TABLE IF NOT EXISTS work.work_format AS SELECT 1 AS harvest_format_version;
SET VARIABLE checked = (
    SELECT error(format('another release of harvest wrote {}; run the whole pipeline again', beside_database('.work.duckdb')))
    FROM work_format
    WHERE harvest_format_version <> 1
);
RESET VARIABLE checked;
