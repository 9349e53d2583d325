-- One row per node, die, socket, stay, core and incident: the schema `fleet`, in plain types and with keys.
-- Reads: current_sockets, dies, incidents, lots, map_cores, racks
-- The tables share a file because their foreign keys allow them to be replaced only together.
DROP SCHEMA IF EXISTS fleet CASCADE;
CREATE SCHEMA fleet;

CREATE TABLE fleet.nodes (
    node VARCHAR PRIMARY KEY, rack INTEGER NOT NULL, rack_name VARCHAR NOT NULL, lot VARCHAR
);
CREATE TABLE fleet.dies (
    die_id VARCHAR PRIMARY KEY, lot VARCHAR, pattern VARCHAR NOT NULL, disabled_slices VARCHAR, disabled_cores VARCHAR,
    first_day DATE NOT NULL, last_day DATE NOT NULL, is_installed BOOLEAN NOT NULL
);
CREATE TABLE fleet.sockets (
    socket_id VARCHAR PRIMARY KEY, node VARCHAR NOT NULL REFERENCES fleet.nodes, socket INTEGER NOT NULL,
    rack INTEGER NOT NULL, lot VARCHAR, die_id VARCHAR REFERENCES fleet.dies, state VARCHAR NOT NULL,
    silent_cores VARCHAR, since DATE, last_seen DATE
);
CREATE TABLE fleet.stays (
    stay_id VARCHAR PRIMARY KEY, die_id VARCHAR NOT NULL REFERENCES fleet.dies,
    socket_id VARCHAR NOT NULL REFERENCES fleet.sockets, rack INTEGER NOT NULL, lot VARCHAR,
    first_day DATE NOT NULL, last_day DATE NOT NULL, days INTEGER NOT NULL, arrival VARCHAR NOT NULL
);
CREATE TABLE fleet.cores (
    socket_id VARCHAR REFERENCES fleet.sockets, core INTEGER, slice INTEGER NOT NULL, rack INTEGER NOT NULL, lot VARCHAR,
    state VARCHAR NOT NULL, disabled INTEGER, PRIMARY KEY (socket_id, core)
);
CREATE TABLE fleet.incidents (
    incident_id VARCHAR PRIMARY KEY, event_id VARCHAR NOT NULL, node VARCHAR NOT NULL REFERENCES fleet.nodes,
    socket_id VARCHAR REFERENCES fleet.sockets, die_id VARCHAR REFERENCES fleet.dies, rack INTEGER NOT NULL, lot VARCHAR,
    kind VARCHAR NOT NULL, first_day DATE NOT NULL, last_day DATE NOT NULL, cores VARCHAR, outcome VARCHAR,
    days_to_repair INTEGER, evidence VARCHAR
);

INSERT INTO fleet.nodes
SELECT node, rack, rack_name, lot FROM racks LEFT JOIN lots USING (rack) ORDER BY racks.node;

INSERT INTO fleet.dies
SELECT die_id, arg_min_null(lot, valid_from), arg_min(pattern, valid_from),
    array_to_string(arg_min(disabled_slices, valid_from), ' '), array_to_string(arg_min(disabled_cores, valid_from), ' '),
    min(valid_from), max(valid_to), die_id IN (SELECT die_id FROM current_sockets WHERE die_id IS NOT NULL)
FROM dies LEFT JOIN lots USING (rack)
GROUP BY die_id
ORDER BY die_id;

INSERT INTO fleet.sockets
SELECT node || '/' || socket, node, socket, rack, lot, die_id, state, nullif(silent_cores_text, ''), since, last_seen
FROM current_sockets LEFT JOIN lots USING (rack)
ORDER BY current_sockets.node, socket;

INSERT INTO fleet.stays
SELECT concat_ws('/', node, socket, first_clean_day), die_id, node || '/' || socket, rack, lot,
    valid_from, valid_to, valid_to - valid_from + 1, arrival
FROM dies LEFT JOIN lots USING (rack)
ORDER BY node, socket, valid_from;

INSERT INTO fleet.cores
SELECT node || '/' || socket, core, slice, rack, lot,
    CASE
        WHEN state LIKE '%core loss' AND list_contains(silent_cores, core) THEN 'lost'
        ELSE CASE pattern[core + 1] WHEN '1' THEN 'active' WHEN '0' THEN 'disabled' WHEN '?' THEN 'unobserved' ELSE 'unknown' END
    END,
    CASE pattern[core + 1] WHEN '1' THEN 0 WHEN '0' THEN 1 END
FROM current_sockets LEFT JOIN lots USING (rack), (SELECT DISTINCT core, slice FROM map_cores)
ORDER BY node, socket, core;

INSERT INTO fleet.incidents
WITH named AS (
    SELECT *, concat_ws('/', node, if(kind = 'map change', last_day, first_day), if(kind = 'map change', class, kind)) AS event_id
    FROM incidents
)
SELECT
    event_id || '/' || row_number() OVER (PARTITION BY event_id ORDER BY named.socket, last_day, evidence),
    event_id, named.node, named.node || '/' || named.socket, die_before, named.rack, lot, kind, first_day, last_day,
    nullif(cores_text, ''),
    CASE WHEN outcome <> 'replaced' THEN outcome WHEN arrival = 'new' THEN 'new die' WHEN arrival IS NOT NULL THEN 'moved die' END,
    -- For a bare change of map these days would only measure the gap in the readings.
    CASE WHEN kind LIKE '%core loss' THEN days_to_repair END,
    evidence
FROM named
LEFT JOIN lots USING (rack)
LEFT JOIN dies ON (dies.node, dies.socket, first_clean_day) = (named.node, named.socket, next_clean_day)
ORDER BY named.node, first_day, named.socket, kind;

COMMENT ON TABLE fleet.nodes IS 'One row per node.';
COMMENT ON COLUMN fleet.nodes.node IS 'The node''s name in the telemetry, as text.';
COMMENT ON COLUMN fleet.nodes.rack IS 'The number of its rack.';
COMMENT ON COLUMN fleet.nodes.rack_name IS 'The name of its rack.';
COMMENT ON COLUMN fleet.nodes.lot IS 'The lot of its rack: A, B and so on. NULL in a fleet without maps.';

COMMENT ON TABLE fleet.dies IS 'One row per die (a physical processor), however many sockets it has been in.';
COMMENT ON COLUMN fleet.dies.die_id IS 'The node, socket and clean day where the die was first seen.';
COMMENT ON COLUMN fleet.dies.lot IS 'The lot of the rack where it was first seen.';
COMMENT ON COLUMN fleet.dies.pattern IS 'Its map, one character per core: 1 active, 0 disabled, ? unobserved.';
COMMENT ON COLUMN fleet.dies.disabled_slices IS 'Its disabled slices, separated by spaces.';
COMMENT ON COLUMN fleet.dies.disabled_cores IS 'Its disabled cores, separated by spaces.';
COMMENT ON COLUMN fleet.dies.first_day IS 'The first day on which it was seen.';
COMMENT ON COLUMN fleet.dies.last_day IS 'The last day on which it was seen.';
COMMENT ON COLUMN fleet.dies.is_installed IS 'Whether a socket holds it at the end of the record.';

COMMENT ON TABLE fleet.sockets IS 'One row per socket, as it is at the end of the record.';
COMMENT ON COLUMN fleet.sockets.socket_id IS 'The node and the socket''s number, such as 347/1.';
COMMENT ON COLUMN fleet.sockets.node IS 'The node.';
COMMENT ON COLUMN fleet.sockets.socket IS 'The socket''s number within the node, from 0.';
COMMENT ON COLUMN fleet.sockets.rack IS 'The number of the node''s rack.';
COMMENT ON COLUMN fleet.sockets.lot IS 'The lot of that rack.';
COMMENT ON COLUMN fleet.sockets.die_id IS 'The die that it holds. NULL if that is not known.';
COMMENT ON COLUMN fleet.sockets.state IS 'ok, or what is wrong with it, as in current_sockets.state.';
COMMENT ON COLUMN fleet.sockets.silent_cores IS 'The die''s active cores that do not report, separated by spaces.';
COMMENT ON COLUMN fleet.sockets.since IS 'The day on which that state began.';
COMMENT ON COLUMN fleet.sockets.last_seen IS 'The last day with a sample.';

COMMENT ON TABLE fleet.stays IS 'One row per stay: a period that one die spent in one socket.';
COMMENT ON COLUMN fleet.stays.stay_id IS 'The socket and the stay''s first clean day.';
COMMENT ON COLUMN fleet.stays.die_id IS 'The die.';
COMMENT ON COLUMN fleet.stays.socket_id IS 'The socket.';
COMMENT ON COLUMN fleet.stays.rack IS 'The number of the socket''s rack.';
COMMENT ON COLUMN fleet.stays.lot IS 'The lot of that rack.';
COMMENT ON COLUMN fleet.stays.first_day IS 'The first day of the stay.';
COMMENT ON COLUMN fleet.stays.last_day IS 'The last day of the stay.';
COMMENT ON COLUMN fleet.stays.days IS 'Its length in days, both ends included.';
COMMENT ON COLUMN fleet.stays.arrival IS
    'first seen (the socket''s first die), new, moved (from another stay) or relabelled (sockets traded maps).';

COMMENT ON TABLE fleet.cores IS 'One row per socket and core position, for the die that the socket holds at the end of the record.';
COMMENT ON COLUMN fleet.cores.socket_id IS 'The socket.';
COMMENT ON COLUMN fleet.cores.core IS 'The position on the die, from 0.';
COMMENT ON COLUMN fleet.cores.slice IS 'The slice that holds the core.';
COMMENT ON COLUMN fleet.cores.rack IS 'The number of the socket''s rack.';
COMMENT ON COLUMN fleet.cores.lot IS 'The lot of that rack.';
COMMENT ON COLUMN fleet.cores.state IS
    'active, disabled (at the factory), lost (in service, confirmed or suspected), unobserved (never recorded) or unknown (no map).';
COMMENT ON COLUMN fleet.cores.disabled IS '1 if disabled at the factory, 0 if not, NULL if not known. Its average is the disable rate.';

COMMENT ON TABLE fleet.incidents IS 'One row per incident on a socket, or on a node where only its operating system saw it.';
COMMENT ON COLUMN fleet.incidents.incident_id IS 'The event, and a number that counts its rows from 1.';
COMMENT ON COLUMN fleet.incidents.event_id IS
    'The same for all sockets of a node that one event touched. Count its distinct values for events, as the report does.';
COMMENT ON COLUMN fleet.incidents.node IS 'The node.';
COMMENT ON COLUMN fleet.incidents.socket_id IS 'The socket. NULL where only the operating system saw something.';
COMMENT ON COLUMN fleet.incidents.die_id IS 'The die that the socket held before the incident. NULL if it had no map yet.';
COMMENT ON COLUMN fleet.incidents.rack IS 'The number of the node''s rack.';
COMMENT ON COLUMN fleet.incidents.lot IS 'The lot of that rack.';
COMMENT ON COLUMN fleet.incidents.kind IS 'core loss, suspected core loss, map change, silent node and so on, as in incidents.kind.';
COMMENT ON COLUMN fleet.incidents.first_day IS 'The first day with a symptom; for a map change, the day after the last clean one.';
COMMENT ON COLUMN fleet.incidents.last_day IS 'The last day with a symptom; for a map change, the next clean day.';
COMMENT ON COLUMN fleet.incidents.cores IS 'The cores affected, separated by spaces.';
COMMENT ON COLUMN fleet.incidents.outcome IS
    'new die (a replacement), moved die (one that was in the fleet before), relabelled, restored (the same die), first mapped or unresolved.';
COMMENT ON COLUMN fleet.incidents.days_to_repair IS 'For a loss of cores, the days until the socket was whole again. NULL for other kinds.';
COMMENT ON COLUMN fleet.incidents.evidence IS 'What was seen, in words.';
