-- One row per line in use, with the fleet's node that it names, if any. Node 7 may be written "007".
-- Reads: log_lines, racks, skipped_lines
CREATE OR REPLACE TABLE work.log_records AS
WITH named AS (
    SELECT *, if(node_type = 'VARCHAR', node_id, regexp_replace(node_id, '^0*(\d+)(\.0+)?$', '\1')) AS name
    FROM (FROM log_lines ANTI JOIN skipped_lines USING (file, line)), (SELECT typeof(min(node)) AS node_type FROM racks)
)
SELECT named.* EXCLUDE (name, node_type) REPLACE (coalesce(node::VARCHAR, node_id) AS node_id), node
FROM named LEFT JOIN racks ON node::VARCHAR = name;
