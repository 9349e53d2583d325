-- One row per verdict on a socket-day.
-- Reads: recorded_days
CREATE OR REPLACE TABLE day_usage AS
SELECT coalesce(reason, 'clean') AS verdict, count(*) AS socket_days, count(*) / sum(count(*)) OVER () AS share
FROM recorded_days
GROUP BY verdict
ORDER BY count(*) DESC, verdict;

COMMENT ON TABLE day_usage IS 'One row per verdict on a socket-day. Maps and transitions rest on the clean days alone.';
COMMENT ON COLUMN day_usage.verdict IS 'clean, or the reason why the day is not.';
COMMENT ON COLUMN day_usage.socket_days IS 'The number of socket-days with this verdict.';
COMMENT ON COLUMN day_usage.share IS 'Their share of all socket-days with a sample.';
