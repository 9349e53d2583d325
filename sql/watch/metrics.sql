-- One row per metric, written to harvest.prom beside the database, for node_exporter's textfile collector.
-- Reads: current_sockets, dies, incident_log, fleet_day
COPY (
    WITH sockets AS (
        SELECT *, format(
            'node="{}",socket="{}"', concat(node).replace('\', '\\').replace('"', '\"').replace(chr(10), '\n'), socket
        ) AS place
        FROM current_sockets
    ),
    samples(name, labels, value) AS (
        SELECT 'sockets', format('state="{}"', state), count(place)
        FROM unnest(['ok', 'core loss', 'suspected core loss', 'sensor dropout', 'silent', 'unidentified', 'no map']) AS states(state)
        LEFT JOIN sockets USING (state)
        GROUP BY state
        UNION ALL
        SELECT 'lost_cores', format('{},cores="{}",confirmed="{}"', place, silent_cores_text, state = 'core loss'), len(silent_cores)
        FROM sockets
        WHERE state IN ('core loss', 'suspected core loss') AND len(silent_cores) > 0
        UNION ALL
        SELECT 'socket_silent', place, 1 FROM sockets WHERE state = 'silent'
        UNION ALL
        SELECT 'die_change_timestamp_seconds', format('{},arrival="{}"', place, arrival), epoch(first_clean_day)::BIGINT
        FROM dies JOIN sockets USING (node, socket)
        WHERE arrival <> 'first seen'
        QUALIFY first_clean_day = max(first_clean_day) OVER (PARTITION BY place)
        UNION ALL
        SELECT 'collector_trouble', format('kind="{}"', kind), (count(*) FILTER (state = 'open') > 0)::INTEGER
        FROM unnest(['collector outage', 'missing metric', 'renumbered']) AS kinds(kind) LEFT JOIN incident_log USING (kind)
        GROUP BY kind
        UNION ALL
        SELECT 'newest_day_timestamp_seconds', NULL, coalesce(epoch(day)::BIGINT, 0) FROM fleet_day
        UNION ALL
        SELECT 'last_run_timestamp_seconds', NULL, epoch(now())::BIGINT
    ),
    families(name, help) AS (
        VALUES
            ('sockets', 'Sockets in each state.'),
            ('lost_cores', 'Cores that a socket lacks now. confirmed says whether the OS lacks their CPUs too.'),
            ('socket_silent', '1 for a socket that gave no sample on the newest day.'),
            ('die_change_timestamp_seconds', 'Start of the first clean day after the latest change of die in a socket.'),
            ('collector_trouble', '1 while the collector has this kind of trouble.'),
            ('newest_day_timestamp_seconds', 'Start of the newest day on which the fleet reported.'),
            ('last_run_timestamp_seconds', 'When harvest watch last succeeded.')
    ),
    blocks AS (
        SELECT name, concat(
            format(E'# HELP harvest_{0} {1}\n# TYPE harvest_{0} gauge\n', name, help),
            string_agg(format(E'harvest_{}{} {}\n', name, coalesce('{' || labels || '}', ''), value), '' ORDER BY labels)
        ) AS block
        FROM families JOIN samples USING (name)
        GROUP BY name, help
    )
    SELECT encode(E'# harvest metrics, format 1\n' || string_agg(block, '' ORDER BY name)) FROM blocks
) TO (parse_dirpath($database) || '/harvest.prom') (FORMAT blob);
