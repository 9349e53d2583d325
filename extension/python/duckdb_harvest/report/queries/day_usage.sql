-- One row: the share of socket-days that the maps rest on.
SELECT coalesce(100 * sum(share) FILTER (verdict = 'clean'), 0) AS percent FROM day_usage;
