-- One row per node and step, from its first to its last. A step that nothing reported in has its row too.
-- Reads: node_labels, sensor_means
CREATE OR REPLACE TABLE work.node_steps AS
WITH spans AS (
    SELECT node, min(timestamp) AS first, max(timestamp) AS last
    FROM (SELECT node, timestamp FROM sensor_means UNION ALL SELECT node, timestamp FROM node_labels)
    GROUP BY node
),
steps AS (
    SELECT node, unnest(generate_series(first, last, $aggregate_step)) AS timestamp
    FROM spans
    WHERE CASE
        WHEN epoch(last - first) / epoch($aggregate_step) <= 400_000 THEN true
        ELSE error(format(
            'harvest operations anomalies: node {} runs from {} to {}, past the limit of 400,000 steps; set start and stop',
            node, first, last
        ))
    END
)
SELECT
    node, timestamp, state > 0 AS anomalous,
    row_number() OVER (PARTITION BY node ORDER BY timestamp) - 1 AS position,
    count(*) OVER (PARTITION BY node) AS steps
FROM steps
LEFT JOIN node_labels USING (node, timestamp);
