-- One row per node and step with any sample or label, in the columns of the archive's 15-minute set.
-- A metric that is silent leaves NULLs, so no row is lost when a map changes.
-- Reads: quarter_hour_labels, quarter_hours
SET VARIABLE checked = (SELECT require_rows(count(*), 'IPMI sample') FROM quarter_hours);

CREATE OR REPLACE TEMP TABLE wide_aggregates AS
PIVOT quarter_hours ON metric
USING any_value(avg) AS avg, any_value(std) AS std, any_value(min) AS min, any_value(max) AS max
GROUP BY node, timestamp;

COPY (
    SELECT node, timestamp::TIMESTAMPTZ AS timestamp, * EXCLUDE (node, timestamp)
    FROM wide_aggregates
    FULL JOIN quarter_hour_labels USING (node, timestamp)
    ORDER BY 1, 2
) TO ($files || '/quarter_hours.parquet') (FORMAT parquet, COMPRESSION zstd, KV_METADATA {format_version: '1'});
