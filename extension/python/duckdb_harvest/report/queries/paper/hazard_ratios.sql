-- One row per feature of a map: its hazard ratio of replacement.
SELECT if(feature LIKE 'lot %', 'lot ' || upper(feature[5:]), feature) AS label, value, low, high
FROM (SELECT *, replace(replace(figure, 'hazard_ratio_', ''), '_', ' ') AS feature FROM estimates)
WHERE figure LIKE 'hazard_ratio_%'
ORDER BY label;
