-- One row per length of window and share of samples kept: the maps that the stronger reader still recovers.
SELECT window_days, 1 - setting AS kept, recovery
FROM mitigations
WHERE mitigation IN ('delete samples', 'delete samples to halve') AND setting < 1
QUALIFY reader = max(reader) OVER ()
ORDER BY ALL;
