-- One row per loss of cores, in order of time. The latest 30, since more would not fit a column.
SELECT format('{}/{}, {}', regexp_replace(node::VARCHAR, '\.[A-Za-z].*', ''), socket, first_day) AS label, -- Without a domain.
    kind = 'core loss' AS confirmed, outcome = 'unresolved' AS lasts,
    coalesce(days_to_repair, last_day - first_day + 1) AS days
FROM classed_incidents
WHERE kind LIKE '%core loss'
QUALIFY row_number() OVER (ORDER BY first_day DESC, node, socket) <= 30
ORDER BY first_day, node, socket;
