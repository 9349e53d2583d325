-- One row per file of the count tables. Only daily/ must be there.
-- This also sets the variables through which the macros stored, as_node and is_shared see those files.
-- Reads: nothing
CREATE OR REPLACE TABLE work.input_files AS FROM count_table_files($tables);

SET VARIABLE input_files = (
    SELECT CASE
        WHEN list_contains(list(folder), 'daily') THEN map(list(folder), list(files))
        ELSE error('harvest: no daily counts under ' || $tables || '/daily; name the folder that holds daily/')
    END
    FROM (SELECT folder, list(escape_glob(file) ORDER BY file) AS files FROM input_files GROUP BY folder)
);

-- For the macro as_node.
SET VARIABLE some_node = (SELECT min(node) FROM (FROM stored('daily') LIMIT 1));

.read inputs/shared_days.sql
