-- One row: the node and the day that `harvest which` was asked about, or the reason why it cannot answer.
-- Host names ignore case, and may be given with or without their domain or port.
-- Reads: current_sockets
CREATE OR REPLACE TEMP TABLE asked AS
WITH candidates AS (
    SELECT node, max(last_seen) AS last_seen, node::VARCHAR = $node AS is_exact
    FROM current_sockets
    WHERE lower(node::VARCHAR) = lower($node)
        OR regexp_matches(lower(node::VARCHAR)[len($node) + 1], '[.:]') AND starts_with(lower(node::VARCHAR), lower($node))
            AND regexp_matches($node, '[a-zA-Z:]')
        OR starts_with(lower($node), lower(node::VARCHAR) || '.') AND regexp_matches(node::VARCHAR, '[a-zA-Z]')
    GROUP BY node
    QUALIFY is_exact = bool_or(is_exact) OVER ()
)
SELECT min(node) AS node, coalesce($day::DATE, max(last_seen)) AS day, CASE
    WHEN count(*) = 0 THEN format('the results have no node {}; their names look like {}', $node, (SELECT min(node) FROM current_sockets))
    WHEN count(*) > 1 THEN format('{} may be any of {}; give the whole name', $node, string_agg(node::VARCHAR, ', ' ORDER BY node))
    WHEN max(last_seen) IS NULL THEN format('node {} has no map; the table checks says why', $node)
    WHEN day > max(last_seen) THEN format('the record of node {} ends on {}; leave out --on to ask about that day', $node, max(last_seen))
END AS problem
FROM candidates;
