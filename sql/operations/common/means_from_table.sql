-- Makes sensor_means and node_labels from a table of any sensors, wide or long. A wide one may have a label.
-- Reads: nothing
.read operations/common/data_files.sql

.print Reading the table of sensors
CREATE OR REPLACE TEMP VIEW sensor_rows AS
FROM harvest_sensor_table(
    getvariable('data'), getvariable('sensor_pattern'), getvariable('node_column'), getvariable('timestamp_column'),
    getvariable('sensor_column'), getvariable('value_column')
);

-- One row per column of values. Where some are named `_avg`, as in the archive's 15-minute set, those are the sensors.
CREATE OR REPLACE TEMP TABLE value_columns AS
WITH named AS (
    SELECT column_name, column_type, lower(column_name) AS name, list_position($label_columns, name) AS label_rank
    FROM (DESCRIBE SELECT * EXCLUDE (source_file, node, timestamp, sensor) FROM sensor_rows)
)
SELECT
    column_name,
    CASE
        WHEN (SELECT sensor IS NOT NULL FROM sensor_rows LIMIT 1) THEN 'sensor'
        WHEN label_rank = min(label_rank) OVER () THEN 'label'
        WHEN label_rank IS NOT NULL OR list_contains($ignored_columns, name) THEN 'ignored'
        WHEN NOT regexp_matches(column_type, '^(U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*\))$') THEN 'ignored'
        WHEN bool_or(suffix(name, '_avg')) OVER () AND NOT suffix(name, '_avg') THEN 'ignored'
        ELSE 'sensor'
    END AS role
FROM named;

.mode list
.headers off
SELECT format('Columns taken as {}: {}', role, string_agg(column_name, ', ' ORDER BY column_name))
FROM value_columns WHERE role <> 'sensor' GROUP BY role ORDER BY role;
.headers on
.mode duckbox

-- As a constant, since DuckDB must know the columns before it plans a query.
SET VARIABLE columns_by_role = (
    SELECT CASE
        WHEN list_contains(list(role), 'sensor') THEN map(list(role), list(names))
        ELSE error(concat('harvest operations: ', $data::VARCHAR, ' needs a column of numbers for each sensor'))
    END
    FROM (SELECT role, list(column_name) AS names FROM value_columns GROUP BY role)
);

-- One row per row of the table. In a long table, the values of some sensors may be words.
CREATE OR REPLACE TEMP TABLE table_steps AS
SELECT
    CASE WHEN node IS NOT NULL AND timestamp IS NOT NULL THEN node ELSE error(concat(
        'harvest operations: ', coalesce(source_file, $data::VARCHAR), ' has a row with no node or no timestamp; mend or remove it'
    )) END AS node,
    time_bucket($aggregate_step, timestamp) AS timestamp, sensor,
    COLUMNS(lambda name: name = coalesce(getvariable('columns_by_role')['label'][1], 'no label'))::INTEGER AS "the label",
    TRY_CAST(COLUMNS(lambda name: list_contains(getvariable('columns_by_role')['sensor'], name)) AS DOUBLE)
FROM (SELECT *, NULL AS "no label" FROM sensor_rows);

-- One row per node, step and sensor with a reading.
CREATE OR REPLACE TABLE work.sensor_means AS
WITH cells AS (
    UNPIVOT table_steps ON COLUMNS(* EXCLUDE (node, timestamp, sensor, "the label")) INTO NAME column_name VALUE reading
)
SELECT node, timestamp, regexp_replace(coalesce(cells.sensor, column_name), '(?i)_avg$', '') AS sensor, avg(reading) AS mean
FROM cells
WHERE isfinite(reading) AND is_wanted(node, timestamp)
GROUP BY 1, 2, 3;

-- One row per node and step of the table.
CREATE OR REPLACE TABLE work.node_labels AS
SELECT node, timestamp, max("the label") AS state FROM table_steps WHERE is_wanted(node, timestamp) GROUP BY ALL;
