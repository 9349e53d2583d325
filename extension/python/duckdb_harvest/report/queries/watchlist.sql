-- One row a socket to watch, and reason.
SELECT node::VARCHAR AS node, socket, reason, array_to_string(cores, ', ') AS cores, episodes, first_day, last_day
FROM watchlist
ORDER BY reason, watchlist.node, socket;
