-- Reads a wide table: timestamp, node, a column a sensor, and perhaps a label.
.print Reading the table of sensors
CREATE OR REPLACE TEMP VIEW wide_table AS FROM harvest_table(getvariable('data'));

-- One row a column. Where some are named `_avg`, as in the archive's 15-minute set, those are the sensors.
CREATE OR REPLACE TEMP TABLE wide_columns AS
WITH named AS (
    SELECT
        column_name, column_type, lower(column_name) AS name,
        list_position(['node', 'hostname'], name) AS node_rank,
        list_position($label_columns, name) AS label_rank
    FROM (DESCRIBE wide_table)
)
SELECT
    column_name,
    CASE
        WHEN name = 'timestamp' THEN 'timestamp'
        WHEN node_rank = min(node_rank) OVER () THEN 'node'
        WHEN label_rank = min(label_rank) OVER () THEN 'label'
        WHEN label_rank IS NOT NULL OR list_contains($ignored_columns, name) THEN 'ignored'
        WHEN NOT regexp_matches(column_type, '^(U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*\))$') THEN 'ignored'
        WHEN bool_or(suffix(name, '_avg')) OVER () AND NOT suffix(name, '_avg') THEN 'ignored'
        ELSE 'sensor'
    END AS role
FROM named;

SET VARIABLE columns_by_role = (
    SELECT CASE
        WHEN list_has_all(list(role), ['timestamp', 'sensor']) THEN map(list(role), list(names))
        ELSE error('harvest operations: ' || $data || ' needs a column named timestamp, and a column of numbers for each sensor')
    END
    FROM (SELECT role, list(column_name) AS names FROM wide_columns GROUP BY role)
);
INSERT INTO input_files SELECT role || ' column', column_name FROM wide_columns WHERE role IN ('label', 'ignored');

-- A table without a node column is one node's, named as the file.
CREATE OR REPLACE TEMP TABLE wide_steps AS
WITH padded AS (
    SELECT *, parse_filename($data, true) AS _harvest_node, NULL::INTEGER AS _harvest_label FROM wide_table
)
SELECT
    COLUMNS(lambda name: name = coalesce(getvariable('columns_by_role')['node'][1], '_harvest_node')) AS node,
    time_bucket($aggregate_step, make_timestamp(_harvest_utc_micros(padded.timestamp))) AS timestamp,
    COLUMNS(lambda name: name = coalesce(getvariable('columns_by_role')['label'][1], '_harvest_label'))::INTEGER AS _harvest_label,
    COLUMNS(lambda name: list_contains(getvariable('columns_by_role')['sensor'], name))::DOUBLE
FROM padded;

SET VARIABLE checked = (
    SELECT error('harvest operations: ' || count(*) || ' rows of ' || $data || ' have no node or no readable timestamp; mend or remove them')
    FROM wide_steps
    WHERE node IS NULL OR timestamp IS NULL
    HAVING count(*) > 0
);

-- One row a node, step and sensor with a reading.
CREATE OR REPLACE TEMP TABLE sensor_means AS
SELECT node, timestamp, regexp_replace(sensor, '(?i)_avg$', '') AS sensor, avg(value) AS mean
FROM (UNPIVOT wide_steps ON COLUMNS(* EXCLUDE (node, timestamp, _harvest_label)) INTO NAME sensor VALUE value)
WHERE isfinite(value) AND is_wanted(node, timestamp)
GROUP BY ALL;

-- One row a node and step of the table.
CREATE OR REPLACE TEMP TABLE node_labels AS
SELECT node, timestamp, max(_harvest_label) AS state FROM wide_steps WHERE is_wanted(node, timestamp) GROUP BY ALL;
