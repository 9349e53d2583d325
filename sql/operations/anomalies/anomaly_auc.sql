-- One row per node and fold, then the summaries of each scheme. AUC comes from mid-ranks, so ties count half.
-- Reads: anomaly_scores
CREATE OR REPLACE TABLE anomaly_auc AS
WITH labelled AS (
    SELECT if(fold = 0, 'split', 'folds') AS scheme, * FROM anomaly_scores WHERE anomalous IS NOT NULL
),
groups AS (
    SELECT scheme, 'one fold' AS scope, node, fold, anomalous, score, baseline FROM labelled
    UNION ALL
    SELECT scheme, 'pooled', NULL, NULL, anomalous, score, baseline FROM labelled
),
ranked AS (
    SELECT
        *,
        (rank() OVER by_score + count(*) OVER by_score) / 2 AS score_rank,
        (rank() OVER by_baseline + count(*) OVER by_baseline) / 2 AS baseline_rank
    FROM groups
    WINDOW by_score AS (PARTITION BY scheme, node, fold ORDER BY score),
        by_baseline AS (PARTITION BY scheme, node, fold ORDER BY baseline)
),
areas AS (
    SELECT
        scheme, scope, node, fold, count(*) AS steps, count_if(anomalous)::BIGINT AS anomalies,
        CASE WHEN least(anomalies, count(*) - anomalies) >= $anomaly_min_labels THEN count(*) - anomalies END AS normal,
        (avg(score_rank) FILTER (anomalous) - (anomalies + 1) / 2) / normal AS auc,
        (avg(baseline_rank) FILTER (anomalous) - (anomalies + 1) / 2) / normal AS baseline_auc
    FROM ranked
    GROUP BY scheme, scope, node, fold
)
SELECT * EXCLUDE (normal) FROM areas
UNION ALL
SELECT
    scheme, 'mean', NULL, NULL, sum(steps)::BIGINT, sum(anomalies)::BIGINT,
    avg(auc ORDER BY node, fold), avg(baseline_auc ORDER BY node, fold)
FROM areas
WHERE scope = 'one fold' AND auc IS NOT NULL
GROUP BY scheme
ORDER BY scheme DESC, scope, node, fold;

COMMENT ON TABLE anomaly_auc IS 'One row per node and fold, or a summary of them: how well the scores rank the labelled anomalies.';
COMMENT ON COLUMN anomaly_auc.scheme IS 'split (train on the start, test on the end) or folds (contiguous).';
COMMENT ON COLUMN anomaly_auc.scope IS 'one fold; mean, over the folds that have an AUC; or pooled, with all steps ranked together.';
COMMENT ON COLUMN anomaly_auc.node IS 'The node. NULL in a summary.';
COMMENT ON COLUMN anomaly_auc.fold IS 'The fold, as in anomaly_scores. NULL in a summary.';
COMMENT ON COLUMN anomaly_auc.steps IS 'Tested steps with a label.';
COMMENT ON COLUMN anomaly_auc.anomalies IS 'Those labelled anomalous.';
COMMENT ON COLUMN anomaly_auc.auc IS 'The area under the ROC curve of the score. NULL with too few labels of either kind.';
COMMENT ON COLUMN anomaly_auc.baseline_auc IS 'The same for the mean squared z-score.';
