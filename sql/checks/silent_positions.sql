-- One row per day and socket number on which some core's metric seems to be missing from the extracted data. Either
-- harvest_socket_days says so, or one position is silent on every node while sockets have too few cores. Silence alone
-- proves nothing, since every die of a small fleet may have that position disabled.
-- `partial` says that the evidence is strong enough to call the extraction incomplete.
-- Reads: channel, recorded_days, reporting_sockets
CREATE OR REPLACE TABLE work.silent_positions AS
-- `positions` are those that report on any node, or are unobserved.
WITH reported AS (
    SELECT day, socket, count(*) AS sockets, count(*) FILTER (reason IS DISTINCT FROM 'too few cores') AS whole,
        active_cores(bit_or(replace(pattern, '?', '1')::BIT)::VARCHAR) AS positions
    FROM recorded_days
    GROUP BY day, socket
),
ever_reported AS (
    SELECT list_distinct(flatten(list(DISTINCT positions))) AS positions FROM reported
),
-- Per socket number: the positions that ever report, and the nodes on which that socket never has all its cores.
tags AS (
    SELECT socket::INTEGER AS socket,
        (SELECT list_distinct(flatten(list(DISTINCT positions))) FROM reported WHERE reported.socket = tags.socket) AS used,
        (SELECT count(DISTINCT node) - count(*) FILTER (ever_whole AND sockets.socket = tags.socket)
            FROM reporting_sockets AS sockets) AS never_whole
    FROM range($sockets) AS tags(socket)
),
days AS (
    SELECT day, max(sockets) AS nodes FROM reported GROUP BY day
),
silences AS (
    SELECT day, socket, used, never_whole, nodes - coalesce(whole, 0) AS short_sockets,
        list_sort(list_filter(
            -- Renumbering silences the upper positions for good, and nothing is missing there.
            CASE WHEN channel.state = 'closed' THEN ever_reported.positions ELSE range($cores)::INTEGER[] END,
            lambda core: NOT list_contains(coalesce(reported.positions, []), core)
        )) AS silent
    FROM days CROSS JOIN tags CROSS JOIN ever_reported CROSS JOIN (SELECT state FROM channel) AS channel
    LEFT JOIN reported USING (day, socket)
),
suspects AS (
    -- A position that is silent on every day cannot explain a socket that has all its cores on some day.
    SELECT *, CASE WHEN list_has_any(silent, used) THEN short_sockets ELSE least(short_sockets, never_whole) END AS affected
    FROM silences
    WHERE len(silent) > 0
),
missed AS (
    SELECT day, socket, list_sort(list_distinct(flatten(list(DISTINCT missing_cores)))) AS silent
    FROM recorded_days
    WHERE reason = 'missing metric'
    GROUP BY day, socket
)
SELECT *, true AS partial FROM missed
UNION ALL
SELECT day, socket, silent, affected >= $partial_min_sockets
FROM suspects ANTI JOIN missed USING (day, socket)
WHERE affected > 0;
