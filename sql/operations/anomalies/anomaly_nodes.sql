-- One row per node.
-- Reads: anomaly_scores, node_steps
CREATE OR REPLACE TABLE anomaly_nodes AS
WITH recent AS (
    SELECT
        node, count(*) AS scored_steps, round(avg(score), 6) AS mean_score, max(score) AS peak_score,
        first(timestamp ORDER BY score DESC, timestamp) AS peak_at,
        first(drivers ORDER BY score DESC, timestamp) AS peak_drivers,
        count_if(missing_sensors > 0)::BIGINT AS steps_with_missing
    FROM anomaly_scores
    WHERE fold = 0
    GROUP BY node
)
SELECT node, recent.* EXCLUDE (node) REPLACE (coalesce(scored_steps, 0) AS scored_steps)
FROM (SELECT DISTINCT node FROM node_steps)
LEFT JOIN recent USING (node)
ORDER BY mean_score DESC NULLS LAST, node;

COMMENT ON TABLE anomaly_nodes IS 'One row per node: how unusual the end of its record is beside the rest, most unusual first.';
COMMENT ON COLUMN anomaly_nodes.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN anomaly_nodes.scored_steps IS 'Steps in the split''s test period. 0 if the node has too few readings to train on.';
COMMENT ON COLUMN anomaly_nodes.mean_score IS 'The mean score of those steps.';
COMMENT ON COLUMN anomaly_nodes.peak_score IS 'Their highest score.';
COMMENT ON COLUMN anomaly_nodes.peak_at IS 'When it was first reached, in UTC.';
COMMENT ON COLUMN anomaly_nodes.peak_drivers IS 'The sensors that drove it.';
COMMENT ON COLUMN anomaly_nodes.steps_with_missing IS 'Steps that lack a sensor which reported in training.';
