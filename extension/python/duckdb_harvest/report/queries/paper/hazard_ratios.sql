-- One row per feature of a map: its hazard ratio of replacement.
SELECT replace(replace(figure, 'hazard_ratio_', ''), '_', ' ') AS label, value, low, high
FROM estimates
WHERE figure LIKE 'hazard_ratio_%'
ORDER BY label;
