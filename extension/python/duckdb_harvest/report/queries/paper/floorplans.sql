-- One row per candidate floorplan, the best first.
SELECT layout AS label, score AS value, low, high
FROM floorplan_scores
WHERE pairs = 'all' AND isfinite(score)
ORDER BY score, layout;
