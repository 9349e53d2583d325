-- One row per line that was not used.
-- Reads: log_lines
SET VARIABLE checked = CASE
    WHEN $on_malformed = 'skip' THEN NULL
    WHEN $on_malformed IS DISTINCT FROM 'error' THEN error('harvest operations health: on_malformed must be error or skip')
    ELSE (
        SELECT error(format(
            E'harvest operations health: {} malformed line(s); mend them, or set on_malformed=skip\n{}',
            count(*), array_to_string(min_by(format('{}, line {}: {}', file, line, fault), (file, line), 10), E'\n')
        ))
        FROM log_lines
        WHERE fault IS NOT NULL
        HAVING count(*) > 0
    )
END;

CREATE OR REPLACE TABLE skipped_lines AS
SELECT
    file, line,
    CASE
        WHEN fault IS NOT NULL THEN 'malformed: ' || fault
        WHEN log = 'applied' THEN NULL
        WHEN lower(event_type) <> 'sdc_detection' THEN 'another event type'
        WHEN injected = 'true' AND NOT $count_injected THEN 'an injected fault'
    END AS reason,
    left(text, 1000) AS text
FROM log_lines
WHERE reason IS NOT NULL
ORDER BY file, line;

COMMENT ON TABLE skipped_lines IS 'One row per line of the logs that was not used.';
COMMENT ON COLUMN skipped_lines.file IS 'The log.';
COMMENT ON COLUMN skipped_lines.line IS 'The line''s number, from 1.';
COMMENT ON COLUMN skipped_lines.reason IS 'malformed (and how), another event type, or an injected fault.';
COMMENT ON COLUMN skipped_lines.text IS 'The line''s first 1,000 characters.';
