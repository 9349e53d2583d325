-- One row per stay of a die in a socket.
-- Reads: die_links, racks, socket_days, stays, transitions
CREATE OR REPLACE TABLE dies AS
WITH RECURSIVE lineage AS (
    -- A die is named after its first sighting, so that later months do not rename it.
    SELECT stay, concat_ws('/', node, socket, first_day) AS die_id
    FROM stays ANTI JOIN (FROM die_links WHERE donor IS NOT NULL) USING (stay)
    UNION ALL
    SELECT die_links.stay, die_id FROM lineage JOIN die_links ON donor = lineage.stay
),
-- The days between two stays, none of which is clean. One `fits` a stay if its die has every core that reports.
margins AS (
    SELECT stay, day, day < first_day AS earlier,
        if(days.pattern = stays.pattern, true, list_has_all(stays.cores, active_cores(days.pattern))) AS fits
    FROM stays JOIN socket_days AS days USING (node, socket)
    WHERE NOT clean AND day > coalesce(day_before, '-infinity') AND day < next_first_day
        AND day NOT BETWEEN first_day AND last_day
),
-- A stay extends into those days, backwards and forwards, until it meets one that does not fit.
misfits AS (
    SELECT stay, max(day) FILTER (earlier) AS misfit_before, min(day) FILTER (NOT earlier) AS misfit_after
    FROM margins
    WHERE NOT fits
    GROUP BY stay
),
reaches AS (
    SELECT stay, min(day) AS earliest, max(day) AS latest
    FROM margins LEFT JOIN misfits USING (stay)
    WHERE day > coalesce(misfit_before, '-infinity') AND day < coalesce(misfit_after, 'infinity')
    GROUP BY stay
),
ranges AS (
    SELECT *, greatest(last_day, latest) AS valid_to FROM stays LEFT JOIN reaches USING (stay)
)
SELECT
    die_id, here.node, here.socket, racks.rack,
    greatest(
        least(here.first_day, earliest), lag(valid_to) OVER (PARTITION BY here.node, here.socket ORDER BY here.first_day) + 1
    ) AS valid_from,
    valid_to, here.first_day AS first_clean_day, here.last_day AS last_clean_day, here.clean_days,
    here.disabled_slices, disabled_groups(here.pattern, 1) AS disabled_cores, here.pattern,
    CASE
        WHEN here.day_before IS NULL THEN 'first seen'
        WHEN donor IS NULL THEN 'new'
        WHEN class = 'RELABEL' THEN 'relabelled'
        ELSE 'moved'
    END AS arrival,
    origin.node AS from_node, origin.socket AS from_socket, coalesce(ambiguous, false) AS ambiguous
FROM ranges AS here
JOIN lineage USING (stay)
JOIN racks USING (node)
LEFT JOIN die_links USING (stay)
LEFT JOIN transitions
    ON transitions.node = here.node AND transitions.socket = here.socket AND transitions.day_after = here.first_day
LEFT JOIN stays AS origin ON origin.stay = donor
ORDER BY here.node, here.socket, here.first_day;

COMMENT ON TABLE dies IS
    'One row per stay of a die in a socket. Join on node, socket and day BETWEEN valid_from AND valid_to.';
COMMENT ON COLUMN dies.die_id IS 'The same in every stay of a die: the node, socket and clean day where it was first seen.';
COMMENT ON COLUMN dies.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN dies.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN dies.rack IS 'The node''s rack.';
COMMENT ON COLUMN dies.valid_from IS 'The first day that belongs to this stay. A day that shows two dies belongs to neither.';
COMMENT ON COLUMN dies.valid_to IS 'The last day that belongs to this stay, days with lost cores included.';
COMMENT ON COLUMN dies.first_clean_day IS 'The stay''s first clean day.';
COMMENT ON COLUMN dies.last_clean_day IS 'The stay''s last clean day.';
COMMENT ON COLUMN dies.clean_days IS 'The number of its clean days.';
COMMENT ON COLUMN dies.disabled_slices IS 'The die''s disabled slices, ascending.';
COMMENT ON COLUMN dies.disabled_cores IS 'The die''s disabled cores, ascending.';
COMMENT ON COLUMN dies.pattern IS 'The die''s map, a character per core: 1 active, 0 disabled, ? unobserved.';
COMMENT ON COLUMN dies.arrival IS
    'first seen (the socket''s first die), relabelled (sockets traded maps), moved (from an earlier stay) or new.';
COMMENT ON COLUMN dies.from_node IS 'The node of the die''s stay before this one.';
COMMENT ON COLUMN dies.from_socket IS 'The socket of the die''s stay before this one.';
COMMENT ON COLUMN dies.ambiguous IS 'Whether another die with the same map moved at the same time, so the link is a choice.';
