-- One row per line of the logs that is not blank, with its fields as text. `fault` says why it is malformed.
-- Reads: nothing

-- A field's text, unless it is empty, a list or an object.
CREATE OR REPLACE TEMP MACRO field(record, name) AS
CASE WHEN json_type(record, name) NOT IN ('ARRAY', 'OBJECT') THEN nullif(trim(record ->> name), '') END;

CREATE OR REPLACE TEMP MACRO absent(name, text) AS CASE WHEN text IS NULL THEN name || ' is missing' END;

CREATE OR REPLACE TEMP MACRO unlike(name, text, pattern, meaning) AS
CASE WHEN NOT regexp_full_match(text, pattern) THEN name || ' must be ' || meaning END;

CREATE OR REPLACE TEMP MACRO not_whole(name, text) AS unlike(name, text, '\d{1,6}(\.0+)?', 'a whole number from 0');

CREATE OR REPLACE TEMP MACRO not_word(name, text) AS unlike(name, text, '(?i)(0x)?[0-9a-f]{1,128}', 'a hexadecimal word');

-- The lists of isolcpus and taskset may have their words in front.
CREATE OR REPLACE TEMP MACRO not_cpus(name, text) AS
unlike(name, text, '(isolcpus=|taskset -c )?([a-z_]+,)*\d{1,4}(-\d{1,4})?(,\d{1,4}(-\d{1,4})?)*', 'a list of CPUs like 0-7,12');

CREATE OR REPLACE TABLE work.log_lines AS
WITH lines AS (
    SELECT 'events' AS log, * FROM harvest_lines($events)
    UNION ALL
    SELECT 'applied', * FROM harvest_lines(coalesce($applied, $events)) WHERE $applied IS NOT NULL
),
fields AS (
    SELECT
        *, TRY_CAST(text AS JSON) AS record, if(log = 'events', 'timestamp', 'since') AS time_field,
        TRY(harvest_timestamp(field(record, time_field))) AS moment,
        field(record, 'event_type') AS event_type, field(record, 'node_id') AS node_id,
        field(record, 'socket_id') AS socket_id, field(record, 'core_id') AS core_id, field(record, 'cpu') AS cpu,
        field(record, 'socket_cores') AS socket_cores, field(record, 'core_cpus') AS core_cpus,
        field(record, 'online_cpus') AS online_cpus, field(record, 'operation') AS operation,
        field(record, 'expected_result') AS expected_result, field(record, 'actual_result') AS actual_result,
        field(record, 'injected') AS injected, field(record, 'isolcpus') AS isolcpus, field(record, 'taskset') AS taskset,
        field(record, 'taint') AS taint, field(record, 'drained') AS drained
    FROM lines
)
SELECT
    * EXCLUDE (record, time_field),
    CASE
        WHEN json_type(record) IS DISTINCT FROM 'OBJECT' THEN 'it is not one JSON object'
        WHEN contains(concat(node_id, operation), chr(65533)) THEN 'it is not UTF-8'
        WHEN list_unique(json_keys(record)) < len(json_keys(record)) THEN 'it has a field twice'
        WHEN coalesce(field(record, 'format_version'), '1') <> '1' THEN 'its format_version is not 1'
        WHEN log = 'events' AND lower(event_type) IS DISTINCT FROM 'sdc_detection' THEN absent('event_type', event_type)
        WHEN moment IS NULL THEN time_field || ' must be like 2022-08-01T12:00:00Z, or Unix seconds'
        WHEN node_id IS NULL THEN 'node_id is missing'
        WHEN log = 'applied' THEN coalesce(
            not_cpus('isolcpus', isolcpus), not_cpus('taskset', taskset), unlike('drained', drained, 'true|false', 'true or false')
        )
        ELSE coalesce(
            absent('socket_id', socket_id), absent('core_id', core_id), absent('operation', operation),
            absent('expected_result', expected_result), absent('actual_result', actual_result),
            not_whole('socket_id', socket_id), not_whole('core_id', core_id), not_whole('cpu', cpu),
            not_whole('socket_cores', socket_cores), not_cpus('core_cpus', core_cpus), not_cpus('online_cpus', online_cpus),
            not_word('expected_result', expected_result), not_word('actual_result', actual_result),
            CASE
                WHEN NOT list_contains(cpus_in(core_cpus), cpu::INTEGER) THEN 'cpu is not among core_cpus'
                WHEN 'VARCHAR' <> ANY ([json_type(record, 'expected_result'), json_type(record, 'actual_result')])
                    THEN 'results must be hexadecimal words in quotes, not numbers'
                WHEN ltrim(lower(expected_result), '0x') = ltrim(lower(actual_result), '0x') THEN 'actual_result equals expected_result'
            END
        )
    END AS fault
FROM fields;
