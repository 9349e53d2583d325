-- One row per incident that was ever reported or was in the baseline.
-- Reads: changes
CREATE OR REPLACE TABLE incident_log AS
SELECT * EXCLUDE (is_news) FROM changes ORDER BY first_day, incident_id;

COMMENT ON TABLE incident_log IS 'One row per incident that harvest watch has reported or found in its baseline, as it stands now.';
COMMENT ON COLUMN incident_log.incident_id IS 'The first day, node and socket as they were first known. It never changes.';
COMMENT ON COLUMN incident_log.first_reported IS 'The UTC day of the call that first found it.';
COMMENT ON COLUMN incident_log.topic IS 'cores, silence, or else the kind.';
COMMENT ON COLUMN incident_log.node IS 'The node, as the telemetry names it. NULL for trouble of the collector.';
COMMENT ON COLUMN incident_log.socket IS 'The socket within the node. NULL if it concerns no one socket.';
COMMENT ON COLUMN incident_log.kind IS 'As in incidents, or missing metric, renumbered or no data.';
COMMENT ON COLUMN incident_log.first_day IS 'The first day with a symptom.';
COMMENT ON COLUMN incident_log.last_day IS 'The last day with a symptom so far.';
COMMENT ON COLUMN incident_log.cores IS 'The cores affected, ascending.';
COMMENT ON COLUMN incident_log.os_cpus IS 'The fewest logical CPUs that the OS showed meanwhile.';
COMMENT ON COLUMN incident_log.state IS
    'open, over, restored, replaced, moved, relabelled, first mapped, merged (into another incident) or withdrawn (later data refute it).';
COMMENT ON COLUMN incident_log.next_clean_day IS 'The clean day that ended it.';
COMMENT ON COLUMN incident_log.die_id IS 'The die that took over the socket, if the die changed.';
COMMENT ON COLUMN incident_log.disabled_cores IS 'That die''s disabled cores, ascending.';
COMMENT ON COLUMN incident_log.from_node IS 'The node that held that die before.';
COMMENT ON COLUMN incident_log.from_socket IS 'The socket that held that die before.';
COMMENT ON COLUMN incident_log.ambiguous IS 'Whether another die with the same map moved at the same time.';
