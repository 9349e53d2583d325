-- At most one row: the share of socket-days that the maps rest on.
SELECT 100 * max(value) FILTER (figure = 'socket_days_clean') / max(value) FILTER (figure = 'socket_days') AS percent
FROM lifecycle_figures
HAVING isfinite(percent);
