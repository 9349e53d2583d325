-- One row per class of intervals between clean days, by their length.
-- A long gap holds a reboot more often anyway, so changes are compared with intervals of like length.
-- Reads: nothing
CREATE OR REPLACE TABLE work.gap_bins AS
SELECT shortest, lead(shortest) OVER (ORDER BY shortest) - 1 AS longest,
    CASE
        WHEN longest IS NULL THEN shortest || '_up'
        WHEN longest = shortest THEN shortest::VARCHAR
        ELSE shortest || '_to_' || longest
    END AS bin
FROM (SELECT DISTINCT unnest([1] || $gap_bins) AS shortest);
