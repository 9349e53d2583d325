-- One row, for detector 4: do two sockets of a node ever exchange their maps? Such an event is called a mirror.
-- It is what the collector would show if it swapped the sockets' labels (tags).
-- Reads: map_changes, stays
CREATE OR REPLACE TABLE work.tag_swap_check AS
WITH events AS (
    SELECT steady, bool_or(class = 'RELABEL') AS mirrored FROM map_changes GROUP BY node, day_after, steady
),
tally AS (
    SELECT count(*) FILTER (steady) AS changes, count(*) FILTER (steady AND mirrored) AS mirrors,
        count(*) FILTER (mirrored AND NOT steady) AS early_mirrors,
        CASE
            WHEN NOT EXISTS (FROM stays) THEN 'there are no maps'
            WHEN NOT EXISTS (FROM stays WHERE clean_days > 1 OR day_before IS NOT NULL) THEN 'no socket has two clean days'
            WHEN NOT EXISTS (SELECT node FROM stays GROUP BY node HAVING count(DISTINCT socket) > 1)
                THEN 'no node has two mapped sockets'
        END AS lacking
    FROM events
)
SELECT 4 AS detector, 'socket_tag_swaps' AS name,
    CASE
        WHEN lacking IS NOT NULL THEN 'not checked'
        WHEN mirrors + early_mirrors > 0 THEN 'flagged'
        ELSE 'pass'
    END AS verdict,
    coalesce(lacking, concat(
        format('{} of {} steady event(s)', mirrors, changes), format(' ({:.0f}%)', quotient(100 * mirrors, changes)),
        ' are mirrors', format(', and {} more during commissioning', nullif(early_mirrors, 0))
    )) AS evidence,
    CASE verdict
        WHEN 'not checked' THEN 'The mirror test needs nodes whose sockets have maps on several days.'
        WHEN 'flagged'
            THEN 'Sockets of a node traded maps, so their tags or their processors were swapped; follow a die by its die_id.'
        ELSE 'No two sockets of a node traded maps.'
    END AS sentence
FROM tally;
