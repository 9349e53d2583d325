-- One row per number of lots: how well the best division into that many predicts racks that it has not seen.
-- Reads: rack_folds, scan_blocks
CREATE OR REPLACE TABLE lot_counts AS
WITH training AS (
    SELECT fold, list(block) AS blocks
    FROM (SELECT DISTINCT fold, rack FROM rack_folds WHERE NOT held_out) JOIN scan_blocks USING (rack)
    WHERE scan = 'all slices' AND grain = 'rack'
    GROUP BY fold
),
divisions AS (
    SELECT fold, len(cuts) + 1 AS lots, cuts
    FROM (SELECT fold, unnest(best_divisions(blocks)) AS cuts FROM training)
    QUALIFY count(*) OVER (PARTITION BY lots) = (SELECT count(DISTINCT fold) FROM rack_folds)
),
-- A cut is at a training rack, so a held-out rack falls in with its left neighbour.
placed AS (
    SELECT *, len(list_filter(cuts, lambda cut: cut <= rack)) AS run FROM divisions JOIN rack_folds USING (fold)
),
rates AS (
    SELECT lots, fold, run, slice, clipped_rate(sum(disabled), sum(size)) AS rate
    FROM placed
    WHERE NOT held_out
    GROUP BY lots, fold, run, slice
),
rack_scores AS (
    SELECT lots, rack, size, ordered_sum(disabled * ln(rate) + (size - disabled) * ln(1 - rate)) AS score
    FROM placed JOIN rates USING (lots, fold, run, slice)
    WHERE held_out
    GROUP BY lots, rack, size
),
best AS (
    SELECT rack, score AS best_score
    FROM rack_scores
    WHERE lots = (SELECT lots FROM rack_scores GROUP BY lots ORDER BY ordered_sum(score) DESC, lots LIMIT 1)
)
SELECT
    lots::INTEGER AS lots,
    ordered_sum(score) / sum(size) AS score,
    ordered_sum(best_score - score) / sum(size) AS shortfall,
    ordered_sd(best_score - score) * sqrt(count(*)) / sum(size) AS shortfall_error
FROM rack_scores JOIN best USING (rack)
GROUP BY lots
ORDER BY lots;

COMMENT ON TABLE lot_counts IS 'One row per number of lots that the fleet is large enough for: its held-out score.';
COMMENT ON COLUMN lot_counts.lots IS
    'The number of runs of consecutive racks, each with its own rate for every slice.';
COMMENT ON COLUMN lot_counts.score IS
    'The log-likelihood per socket of racks that were left out of the division. Higher is better.';
COMMENT ON COLUMN lot_counts.shortfall IS 'How far the score is below the best.';
COMMENT ON COLUMN lot_counts.shortfall_error IS 'The standard error of the shortfall, over racks.';
