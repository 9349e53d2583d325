-- Whether the user asked for this node and time.
CREATE OR REPLACE TEMP MACRO is_wanted(node, moment) AS
coalesce(list_contains(getvariable('nodes')::VARCHAR[], node::VARCHAR), true)
    AND coalesce(moment >= getvariable('start')::TIMESTAMP, true)
    AND coalesce(moment < getvariable('stop')::TIMESTAMP, true);

CREATE OR REPLACE TEMP MACRO require_rows(rows, what) AS CASE WHEN rows = 0 THEN
    error('harvest operations: ' || getvariable('data') || ' has no ' || what || ' of the nodes and period asked for')
END;

-- What provenance lists as the input, unless inputs/ finds count tables.
CREATE OR REPLACE TABLE work.input_files AS SELECT 'data' AS folder, $data AS file;
