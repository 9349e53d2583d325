-- One row per node, step and metric.
-- Reads: sensor_means
CREATE OR REPLACE TABLE quarter_hours AS
SELECT node, timestamp, sensor AS metric, mean AS avg, sd AS std, min, max, samples
FROM sensor_means
ORDER BY node, timestamp, metric;

COMMENT ON TABLE quarter_hours IS 'One row per node, quarter hour and IPMI metric that has a sample.';
COMMENT ON COLUMN quarter_hours.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN quarter_hours.timestamp IS 'The start of the quarter hour, in UTC.';
COMMENT ON COLUMN quarter_hours.metric IS 'The metric, as the archive names it.';
COMMENT ON COLUMN quarter_hours.avg IS 'The mean of the samples.';
COMMENT ON COLUMN quarter_hours.std IS 'Their population standard deviation.';
COMMENT ON COLUMN quarter_hours.min IS 'The lowest.';
COMMENT ON COLUMN quarter_hours.max IS 'The highest.';
COMMENT ON COLUMN quarter_hours.samples IS 'Their number. NULL, NaN and infinite values are no samples.';
