-- ISO 8601, in UTC unless it says otherwise, or Unix seconds. Day-first and month-first dates are not guessed.
CREATE OR REPLACE TEMP MACRO as_moment(text) AS
CASE
    WHEN regexp_full_match(text, '\d{9,10}(\.\d+)?') THEN to_timestamp(TRY_CAST(text AS DOUBLE))
    WHEN regexp_matches(text, '^\d{4}[-/]\d') THEN TRY_CAST(text AS TIMESTAMPTZ)
END::TIMESTAMP;

-- A field's text, unless it is empty, a list or an object.
CREATE OR REPLACE TEMP MACRO field(record, name) AS
CASE WHEN json_type(record, name) NOT IN ('ARRAY', 'OBJECT') THEN nullif(trim(record ->> name), '') END;

CREATE OR REPLACE TEMP MACRO lacks(record, name, pattern, meaning) AS
CASE WHEN field(record, name) IS NULL THEN name || ' is missing'
    WHEN NOT regexp_full_match(field(record, name), pattern) THEN name || ' must be ' || meaning END;

CREATE OR REPLACE TEMP MACRO lacks_moment(record, name) AS
CASE WHEN as_moment(field(record, name)) IS NULL THEN name || ' must be like 2022-08-01T12:00:00Z, or Unix seconds' END;

-- The CPU lists of isolcpus and taskset, with or without their words in front.
SET VARIABLE cpu_list_pattern = '(isolcpus=|taskset -c )?([a-z_]+,)*\d{1,4}(-\d{1,4})?(,\d{1,4}(-\d{1,4})?)*';

-- One row a line of the logs that is not blank. `fault` says why it is malformed.
CREATE OR REPLACE TEMP TABLE log_lines AS
WITH lines AS (
    SELECT 'events' AS log, unnest(_harvest_lines($events), recursive := true)
    UNION ALL
    SELECT 'applied', unnest(_harvest_lines($applied), recursive := true)
),
parsed AS (
    SELECT *, TRY_CAST(text AS JSON) AS record FROM lines
)
SELECT
    *,
    CASE
        WHEN json_type(record) IS DISTINCT FROM 'OBJECT' THEN 'it is not one JSON object'
        WHEN contains(field(record, 'node_id') || coalesce(field(record, 'operation'), ''), chr(65533)) THEN 'it is not UTF-8'
        WHEN list_unique(json_keys(record)) < len(json_keys(record)) THEN 'it has a field twice'
        WHEN coalesce(field(record, 'format_version'), '1') <> '1' THEN 'its format_version is not 1'
        WHEN log = 'applied' THEN coalesce(
            lacks(record, 'node_id', '(?s).*', 'a name'),
            lacks_moment(record, 'since'),
            if(field(record, 'isolcpus') IS NULL, NULL, lacks(record, 'isolcpus', $cpu_list_pattern, 'like 8-11,40')),
            if(field(record, 'taskset') IS NULL, NULL, lacks(record, 'taskset', $cpu_list_pattern, 'like 0-7,12-127')),
            if(field(record, 'drained') IS NULL, NULL, lacks(record, 'drained', 'true|false', 'true or false'))
        )
        WHEN field(record, 'event_type') IS NULL THEN 'event_type is missing'
        WHEN lower(field(record, 'event_type')) = 'sdc_detection' THEN coalesce(
            lacks_moment(record, 'timestamp'),
            lacks(record, 'node_id', '(?s).*', 'a name'),
            lacks(record, 'socket_id', '\d{1,6}(\.0+)?', 'a whole number from 0'),
            lacks(record, 'core_id', '\d{1,6}(\.0+)?', 'a whole number from 0'),
            if(field(record, 'cpu') IS NULL, NULL, lacks(record, 'cpu', '\d{1,6}(\.0+)?', 'a whole number from 0')),
            lacks(record, 'operation', '(?s).*', 'a name'),
            lacks(record, 'expected_result', '(?i)(0x)?[0-9a-f]{1,128}', 'a hexadecimal word'),
            lacks(record, 'actual_result', '(?i)(0x)?[0-9a-f]{1,128}', 'a hexadecimal word'),
            CASE
                WHEN 'VARCHAR' <> ANY ([json_type(record, 'expected_result'), json_type(record, 'actual_result')])
                    THEN 'results must be hexadecimal words in quotes, not numbers'
                WHEN ltrim(lower(field(record, 'expected_result')), '0x') = ltrim(lower(field(record, 'actual_result')), '0x')
                    THEN 'actual_result equals expected_result'
            END
        )
    END AS fault
FROM parsed;
