-- One row: the samples that a sensor gives per day, going by the readings $data in $month. $counts holds that month's counts.
-- Reads: nothing
CREATE OR REPLACE TEMP TABLE fullest AS
SELECT node::VARCHAR AS node, socket, core
FROM read_parquet($counts, hive_partitioning := false)
GROUP BY ALL
ORDER BY sum(n) DESC, node, socket, core
LIMIT 16;

-- As a constant, so that only these nodes' rows of a wide table are taken apart.
SET VARIABLE fullest_nodes = (SELECT list(DISTINCT node) FROM fullest);

WITH readings AS (
    SELECT * REPLACE (node::VARCHAR AS node)
    FROM harvest_readings(
        $data, $sensor_pattern, $node_column, $timestamp_column, $sensor_column, $value_column, keep_silent := true
    )
    WHERE list_contains($fullest_nodes, node::VARCHAR) AND date_trunc('month', harvest_timestamp(timestamp)) = month_start($month)
),
-- A sample that was delivered twice has one value. Nodes that were read as one have several.
times AS (
    SELECT node, socket, core, timestamp, count(DISTINCT [value]) > 1 AS is_disputed
    FROM readings SEMI JOIN fullest USING (node, socket, core)
    GROUP BY ALL
),
gaps AS (
    SELECT is_disputed,
        epoch(timestamp) - lag(epoch(timestamp)) OVER (PARTITION BY node, socket, core ORDER BY timestamp) AS seconds
    FROM times
),
cadence AS (
    -- Collectors jitter. Somebody may ask for 7.5 s, but nobody for 15.002 s.
    SELECT quantile_disc(seconds, 0.5) AS usual, avg(is_disputed::INTEGER) AS disputed_share,
        CASE WHEN usual >= 15 THEN round(usual) WHEN usual >= 1 THEN round(2 * usual) / 2 ELSE round(usual, 3) END AS seconds
    FROM gaps
)
SELECT
    CASE
        WHEN disputed_share > 0.5 OR seconds = 0 THEN error(
            'harvest: most readings share their node, sensor and time with another of a different value; '
            || 'name the column that tells nodes apart with --set node_column=NAME'
        )
        ELSE ceil(86400 / coalesce(seconds, 86400))::INTEGER
    END AS samples_per_day
FROM cadence;
