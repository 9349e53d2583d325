-- One row per feature of a map: its effect on a socket's power, and the margin within which that counts as none.
SELECT replace(regexp_extract(figure, '^power_(.*)_effect_watts$', 1), '_', ' ') AS label, value, low, high,
    (SELECT value::DOUBLE FROM provenance WHERE name = 'power_margin') AS margin
FROM estimates
WHERE label <> '' AND label NOT LIKE 'without %'
ORDER BY label;
