INSERT INTO input_files SELECT DISTINCT log, file FROM log_lines;

-- One row a line in use, with the fleet's node that it names, if any. Node 7 may be written "007".
CREATE OR REPLACE TEMP TABLE log_records AS
WITH named AS (
    SELECT log, file, line, record, field(record, 'node_id') AS written FROM log_lines ANTI JOIN skipped_lines USING (file, line)
)
SELECT named.* EXCLUDE (written), node, coalesce(node::VARCHAR, written) AS node_id
FROM named
LEFT JOIN racks ON node::VARCHAR = if(typeof(getvariable('some_node')) = 'VARCHAR', written, regexp_replace(written, '^0*(\d+)(\.0+)?$', '\1'));

-- One row a detection, as it was reported.
CREATE OR REPLACE TEMP TABLE detections AS
WITH fields AS (
    SELECT
        as_moment(field(record, 'timestamp')) AS timestamp, node_id, node,
        field(record, 'socket_id')::INTEGER AS socket, field(record, 'core_id')::INTEGER AS core_id,
        field(record, 'cpu')::INTEGER AS cpu, field(record, 'operation') AS operation,
        regexp_replace(lower(field(record, 'expected_result')), '^0x', '') AS expected,
        regexp_replace(lower(field(record, 'actual_result')), '^0x', '') AS actual,
        file, line
    FROM log_records
    WHERE log = 'events'
)
SELECT row_number() OVER (ORDER BY timestamp, node_id, socket, core_id, operation, expected, actual, file, line) AS event, *
FROM fields;
