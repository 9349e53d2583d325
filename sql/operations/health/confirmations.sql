-- One row per detection: whether it confirms its core, and whether it does so by events without a caveat alone.
-- Reads: detections, placements
CREATE OR REPLACE TABLE work.confirmations AS
SELECT
    event, count(DISTINCT operation) OVER recent >= $confirm_operations AS confirms,
    count(DISTINCT if(placement = 'ok', operation, NULL)) OVER recent >= $confirm_operations AS confirms_surely
FROM detections JOIN placements USING (event)
WINDOW recent AS (PARTITION BY core_key ORDER BY timestamp RANGE $confirm_window PRECEDING);
