-- One row per event: the incidents of one class on one node and day, whichever sockets they touch.
WITH told AS (
    SELECT node, kind, day, last_day, socket,
        inflected(concat_ws('; ', evidence,
            CASE
                WHEN kind = class THEN NULL
                WHEN outcome = 'unresolved' THEN 'not resolved'
                WHEN cores IS NOT NULL THEN format('{} within {} day(s)', outcome, days_to_repair)
            END
        )) AS story
    FROM classed_incidents
),
merged AS (
    SELECT node, kind, day, max(last_day) AS last_day, list(socket ORDER BY socket) FILTER (socket IS NOT NULL) AS sockets, story
    FROM told
    GROUP BY node, kind, day, story
)
SELECT merged.node::VARCHAR AS node, kind, day::VARCHAR AS day, max(last_day)::VARCHAR AS last_day,
    list(concat_ws(': ', named('socket', sockets), story) ORDER BY sockets) AS details
FROM merged
GROUP BY merged.node, kind, merged.day
ORDER BY merged.day, merged.node, kind;
