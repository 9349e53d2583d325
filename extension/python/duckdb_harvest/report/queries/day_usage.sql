-- At most one row: the share of socket-days that the maps rest on.
SELECT 100 * clean / total AS percent FROM day_totals WHERE isfinite(percent);
