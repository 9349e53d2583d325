-- One row a stay of a die in a socket, the latest first.
SELECT
    node::VARCHAR AS node, socket, pattern,
    concat(
        valid_from, ' to ', valid_to, ': ', arrival, ' from node ' || from_node || ' socket ' || from_socket,
        CASE WHEN ambiguous THEN ' (ambiguous)' END, ', ', clean_days, ' clean day(s)'
    ) AS stay
FROM dies
ORDER BY dies.node, socket, valid_from DESC;
