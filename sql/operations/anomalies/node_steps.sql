-- One row a node and step, from its first to its last. A step that nothing reported in has its row too.
CREATE OR REPLACE TEMP TABLE node_steps AS
WITH spans AS (
    SELECT node, min(timestamp) AS first, max(timestamp) AS last
    FROM (SELECT node, timestamp FROM sensor_means UNION ALL SELECT node, timestamp FROM node_labels)
    GROUP BY node
),
steps AS (
    SELECT node, unnest(generate_series(first, last, $aggregate_step)) AS timestamp FROM spans
)
SELECT
    node, timestamp, state > 0 AS anomalous,
    row_number() OVER (PARTITION BY node ORDER BY timestamp) - 1 AS position,
    count(*) OVER (PARTITION BY node) AS steps
FROM steps
LEFT JOIN node_labels USING (node, timestamp);
