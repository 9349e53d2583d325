-- One row a reason to look at a socket.
CREATE OR REPLACE TABLE watchlist AS
WITH losses AS (
    FROM incidents WHERE kind = 'core loss'
),
latest_days AS (
    SELECT node, socket, max(day) AS day, arg_max(coalesce(reason, 'none'), day) AS latest_flaw
    FROM socket_days SEMI JOIN losses USING (node, socket)
    GROUP BY node, socket
),
repeated_cores AS (
    SELECT die_before, list(core ORDER BY core) AS repeated
    FROM (SELECT die_before, core FROM losses, unnest(cores) AS lost(core) GROUP BY ALL HAVING count(*) > 1)
    GROUP BY die_before
)
SELECT node, rack, socket, die_before AS die_id, 'degraded now' AS reason,
    cores, cores_text, 1 AS episodes, first_day, last_day
FROM losses JOIN latest_days USING (node, socket)
WHERE outcome = 'unresolved' AND (latest_flaw = 'too few cores' OR latest_flaw <> 'too many cores' AND day <= last_day)
UNION ALL
SELECT arg_max(node, first_day), arg_max(rack, first_day), arg_max(socket, first_day), die_before, 'repeat offender',
    repeated, array_to_string(repeated, ' '), count(*), min(first_day), max(last_day)
FROM losses JOIN repeated_cores USING (die_before)
WHERE list_has_any(cores, repeated)
GROUP BY die_before, repeated
ORDER BY reason, node, socket, first_day;

COMMENT ON TABLE watchlist IS 'One row a socket that is degraded now, or a die that lost the same cores more than once.';
COMMENT ON COLUMN watchlist.node IS 'The node of the latest loss.';
COMMENT ON COLUMN watchlist.rack IS 'The node''s rack.';
COMMENT ON COLUMN watchlist.socket IS 'The socket of the latest loss.';
COMMENT ON COLUMN watchlist.die_id IS 'The die that lost the cores. The table dies says whether it is still there.';
COMMENT ON COLUMN watchlist.reason IS 'degraded now (cores were still missing when it last reported) or repeat offender.';
COMMENT ON COLUMN watchlist.cores IS 'The cores lost, or lost again, ascending.';
COMMENT ON COLUMN watchlist.cores_text IS 'The same, separated by spaces, for tools without lists.';
COMMENT ON COLUMN watchlist.episodes IS 'The number of losses.';
COMMENT ON COLUMN watchlist.first_day IS 'The first day of the first loss.';
COMMENT ON COLUMN watchlist.last_day IS 'The last day of the latest loss.';
