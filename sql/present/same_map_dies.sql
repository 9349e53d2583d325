-- One row per new die and earlier die that had the same map and had left the fleet by then.
-- Reads: dies
CREATE OR REPLACE TABLE same_map_dies AS
WITH careers AS (
    SELECT die_id, pattern, max(valid_to) AS last_seen, arg_max(node, valid_to) AS node, arg_max(socket, valid_to) AS socket,
        -- A die is known to have left only once its last socket shows another.
        arg_max(has_successor, valid_to) AS has_left
    FROM (SELECT *, valid_to < max(valid_to) OVER (PARTITION BY node, socket) AS has_successor FROM dies)
    GROUP BY die_id, pattern
),
departed AS (
    SELECT new.die_id, new.node, new.socket, new.valid_from AS arrived, old.pattern, old.pattern = new.pattern AS is_match,
        old.die_id AS earlier_die_id, old.node AS earlier_node, old.socket AS earlier_socket, old.last_seen
    FROM dies AS new JOIN careers AS old ON old.has_left AND old.last_seen < new.valid_from
    WHERE new.arrival = 'new'
    QUALIFY bool_or(is_match) OVER (PARTITION BY new.die_id)
),
map_counts AS (
    SELECT pattern, count(*) AS dies FROM careers GROUP BY pattern
),
-- The dies that are neither the new one nor gone show how common each map is.
other_dies AS (
    SELECT die_id, is_match, dies - count(*) - is_match::INTEGER AS others, count(*) AS gone
    FROM departed JOIN map_counts USING (pattern)
    GROUP BY die_id, pattern, is_match, dies
),
-- Both shares count one die more, so that a small fleet gives no chance of zero.
chances AS (
    SELECT die_id, all_dies - sum(gone) AS compared,
        (sum(others) FILTER (is_match) + 1) / compared AS chance,
        (sum(others) + 1) / compared AS chance_of_any
    FROM other_dies, (SELECT count(*) AS all_dies FROM careers)
    GROUP BY die_id, all_dies
)
SELECT die_id, node, socket, arrived, earlier_die_id, earlier_node, earlier_socket, last_seen, chance, chance_of_any
FROM departed JOIN chances USING (die_id)
WHERE is_match
ORDER BY node, socket, arrived, last_seen, earlier_die_id;

COMMENT ON TABLE same_map_dies IS
    'One row per new die and earlier die with the same map that had left the fleet: a replacement that may be a returned processor.';
COMMENT ON COLUMN same_map_dies.die_id IS 'The new die.';
COMMENT ON COLUMN same_map_dies.node IS 'The node in which it was first seen.';
COMMENT ON COLUMN same_map_dies.socket IS 'The socket in which it was first seen.';
COMMENT ON COLUMN same_map_dies.arrived IS 'Its first day there.';
COMMENT ON COLUMN same_map_dies.earlier_die_id IS 'The earlier die with the same map.';
COMMENT ON COLUMN same_map_dies.earlier_node IS 'The node that the earlier die left.';
COMMENT ON COLUMN same_map_dies.earlier_socket IS 'The socket that the earlier die left.';
COMMENT ON COLUMN same_map_dies.last_seen IS 'The earlier die''s last day there.';
COMMENT ON COLUMN same_map_dies.chance IS 'The chance that an unrelated die has this very map, judged by the fleet''s other dies.';
COMMENT ON COLUMN same_map_dies.chance_of_any IS 'The chance that an unrelated die has the map of any die that had left by then.';
