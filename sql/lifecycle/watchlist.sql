-- One row per socket that lacks cores now, or die in service that has lost the same cores more than once.
-- Reads: dies, incidents, socket_days
CREATE OR REPLACE TABLE watchlist AS
WITH losses AS (
    SELECT *, kind = 'core loss' AS confirmed FROM incidents WHERE is_loss(kind)
),
-- A record often ends a few samples past midnight, and that last day says nothing about a socket.
latest_days AS (
    SELECT node, socket, max(day) AS day, arg_max(coalesce(reason, 'none'), day) AS latest_flaw
    FROM socket_days SEMI JOIN losses USING (node, socket)
    WHERE reason IS DISTINCT FROM 'undersampled' OR max_n > 2
    GROUP BY node, socket
),
repeated_cores AS (
    SELECT die_before, list(core ORDER BY core) AS repeated
    FROM (SELECT die_before, core FROM losses, unnest(cores) AS lost(core) GROUP BY ALL HAVING count(*) > 1)
    GROUP BY die_before
),
-- A die is in its socket until a later day there shows another.
seated_dies AS (
    SELECT die_id AS die_before, node, rack, socket
    FROM dies SEMI JOIN repeated_cores ON die_before = die_id
    WHERE NOT EXISTS (FROM socket_days AS later WHERE (later.node, later.socket) = (dies.node, dies.socket)
        AND later.day > valid_to AND reason IS DISTINCT FROM 'renumbered' AND min_n > threshold_n)
    QUALIFY valid_to = max(valid_to) OVER (PARTITION BY die_id)
)
SELECT node, rack, socket, die_before AS die_id, if(confirmed, 'degraded now', 'suspected loss') AS reason,
    cores, cores_text, 1 AS episodes, first_day, last_day, confirmed
FROM losses JOIN latest_days USING (node, socket)
WHERE outcome = 'unresolved' AND (day <= last_day AND latest_flaw <> 'too many cores' OR latest_flaw = 'renumbered')
UNION ALL
SELECT seat.node, seat.rack, seat.socket, die_before, 'repeat offender',
    repeated, array_to_string(repeated, ' '), count(*), min(first_day), max(last_day), bool_and(confirmed)
FROM losses JOIN repeated_cores USING (die_before) JOIN seated_dies AS seat USING (die_before)
WHERE list_has_any(cores, repeated)
GROUP BY ALL
ORDER BY reason, node, socket, first_day;

COMMENT ON TABLE watchlist IS
    'One row per socket that lacks cores now, or die that lost the same cores more than once and is still in service.';
COMMENT ON COLUMN watchlist.node IS 'The node that holds the die.';
COMMENT ON COLUMN watchlist.rack IS 'The node''s rack.';
COMMENT ON COLUMN watchlist.socket IS 'The socket that holds the die.';
COMMENT ON COLUMN watchlist.die_id IS 'The die that lost the cores. NULL if it never had a clean day.';
COMMENT ON COLUMN watchlist.reason IS
    'degraded now (cores were still missing when it last reported), suspected loss (the same, with no OS count to confirm it) or repeat offender.';
COMMENT ON COLUMN watchlist.cores IS 'The cores lost, or lost again, ascending.';
COMMENT ON COLUMN watchlist.cores_text IS 'The same, separated by spaces, for tools without lists.';
COMMENT ON COLUMN watchlist.episodes IS 'The number of losses.';
COMMENT ON COLUMN watchlist.first_day IS 'The first day of the first loss.';
COMMENT ON COLUMN watchlist.last_day IS 'The last day of the latest loss.';
COMMENT ON COLUMN watchlist.confirmed IS 'Whether the OS''s count of CPUs confirms every one of these losses.';
