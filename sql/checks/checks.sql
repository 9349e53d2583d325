-- One row per check on whether silent sensors can be read as disabled cores.
-- Reads: collector_checks, extraction_checks, tag_swap_check
CREATE OR REPLACE TABLE checks AS
FROM query_table(['extraction_checks', 'collector_checks', 'tag_swap_check'])
ORDER BY detector, name;

COMMENT ON TABLE checks IS 'One row per check on whether silent sensors can be read as disabled cores.';
COMMENT ON COLUMN checks.detector IS '1 partial ingestion, 2 compact renumbering, 3 collector faults, 4 socket-tag swaps.';
COMMENT ON COLUMN checks.name IS 'The check. Detector 3 has one check per second source.';
COMMENT ON COLUMN checks.verdict IS
    'pass, flagged, undecidable, or not checked where an input is missing. For renumbering: open, partly closed, closed or undecidable.';
COMMENT ON COLUMN checks.evidence IS 'The counts behind the verdict, or the input that is missing.';
COMMENT ON COLUMN checks.sentence IS 'What the verdict means, in plain words.';
