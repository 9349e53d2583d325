-- One row per socket: what it held, and in what state, when it last reported.
-- Reads: maps, socket_days, dies, incidents, watchlist
CREATE OR REPLACE TABLE current_sockets AS
WITH last_days AS (
    SELECT node, socket, max(day) AS last_seen FROM socket_days GROUP BY node, socket
),
last_stays AS (
    SELECT node, socket, die_id, pattern, disabled_cores, valid_from, valid_to
    FROM dies
    QUALIFY valid_from = max(valid_from) OVER (PARTITION BY node, socket)
),
silent_sockets AS (
    SELECT node, socket, min(first_day) AS silent_since
    FROM incidents JOIN last_days USING (node, socket)
    WHERE kind IN ('silent socket', 'silent node', 'collector outage') AND first_day > last_seen
    GROUP BY node, socket
),
symptoms AS (
    SELECT node, socket, if(confirmed, 'core loss', 'suspected core loss') AS symptom, cores, first_day
    FROM watchlist
    WHERE reason <> 'repeat offender'
    UNION ALL
    SELECT node, socket, if(kind = 'silent core', 'suspected core loss', kind), cores, first_day
    FROM incidents JOIN last_days USING (node, socket)
    WHERE kind IN ('sensor dropout', 'silent core') AND last_day >= last_seen
),
latest_symptoms AS (
    FROM symptoms QUALIFY row_number() OVER (PARTITION BY node, socket ORDER BY first_day DESC, symptom) = 1
),
recoveries AS (
    SELECT node, socket, max(last_day) + 1 AS recovered
    FROM incidents
    WHERE kind <> 'map change'
    GROUP BY node, socket
),
judged AS (
    -- A stay ends before the socket's last day only if a core has reported that its die does not have.
    SELECT *, valid_to >= last_seen AS is_identified
    FROM (SELECT node, rack, socket FROM maps)
    LEFT JOIN last_days USING (node, socket)
    LEFT JOIN last_stays USING (node, socket)
    LEFT JOIN silent_sockets USING (node, socket)
    LEFT JOIN latest_symptoms USING (node, socket)
    LEFT JOIN recoveries USING (node, socket)
)
SELECT
    node, rack, socket,
    CASE WHEN is_identified THEN COLUMNS(['die_id', 'pattern', 'disabled_cores']) END AS "\0",
    CASE WHEN is_identified THEN array_to_string(judged.disabled_cores, ' ') END AS disabled_cores_text,
    CASE
        WHEN silent_since IS NOT NULL THEN 'silent'
        WHEN NOT is_identified THEN 'unidentified'
        ELSE coalesce(symptom, if(is_identified, 'ok', 'no map'))
    END AS state,
    CASE WHEN is_identified IS NOT false THEN cores END AS silent_cores,
    array_to_string(silent_cores, ' ') AS silent_cores_text,
    CASE state
        WHEN 'silent' THEN silent_since
        WHEN 'unidentified' THEN valid_to + 1
        WHEN 'ok' THEN least(greatest(valid_from, recovered), last_seen)
        ELSE first_day
    END AS since,
    last_seen
FROM judged
ORDER BY node, socket;

COMMENT ON TABLE current_sockets IS 'One row per socket: the die that it held when it last reported, and its state now.';
COMMENT ON COLUMN current_sockets.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN current_sockets.rack IS 'The node''s rack.';
COMMENT ON COLUMN current_sockets.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN current_sockets.die_id IS 'The die in the socket on last_seen. NULL if that is not known.';
COMMENT ON COLUMN current_sockets.pattern IS 'That die''s map, one character per core: 1 active, 0 disabled, ? unobserved.';
COMMENT ON COLUMN current_sockets.disabled_cores IS 'The cores that were disabled at the factory, ascending.';
COMMENT ON COLUMN current_sockets.disabled_cores_text IS 'The same, separated by spaces, for tools without lists.';
COMMENT ON COLUMN current_sockets.state IS
    'ok, core loss, suspected core loss, sensor dropout, silent (no sample on the fleet''s last day), unidentified (the newest days fit no known die yet) or no map.';
COMMENT ON COLUMN current_sockets.silent_cores IS 'The die''s active cores that had stopped reporting by last_seen, ascending. NULL if none.';
COMMENT ON COLUMN current_sockets.silent_cores_text IS 'The same, separated by spaces, for tools without lists.';
COMMENT ON COLUMN current_sockets.since IS 'The first day of this state. NULL for no map.';
COMMENT ON COLUMN current_sockets.last_seen IS 'The last day with a sample. NULL if the cores'' numbers are not physical.';
