-- One row per node and test period. Fold 0 is the split, which tests on the end; the others tile the record.
-- Training is all the rest, but for the steps just after the test, whose recent past lies in it.
-- Reads: node_steps
CREATE OR REPLACE TABLE work.folds AS
WITH tested AS (
    SELECT node, timestamp, 0 AS fold FROM node_steps WHERE position >= floor(steps * $train_share)
    UNION ALL
    SELECT node, timestamp, 1 + position * $anomaly_folds // steps FROM node_steps
)
SELECT node, fold::INTEGER AS fold, min(timestamp) AS first, max(timestamp) AS last
FROM tested
GROUP BY node, fold;
