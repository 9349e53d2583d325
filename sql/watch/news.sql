-- One row per line of news, from this call and all earlier ones.
-- Reads: changes, earlier_news, same_map_dies
CREATE OR REPLACE TABLE news AS
WITH returns AS (
    SELECT die_id, format(
        '; its map is that of {}, last seen in node {} socket {} on {}{}; an unrelated die has this map with a chance of {:.2f}%',
        arg_max(earlier_die_id, last_seen), arg_max(earlier_node, last_seen), arg_max(earlier_socket, last_seen), max(last_seen),
        coalesce(format(', and of {} more', nullif(count(*) - 1, 0)), ''), 100 * max(chance)
    ) AS same_map
    FROM same_map_dies
    GROUP BY die_id
),
-- A silent node is one line, and so is an outage.
grouped AS (
    SELECT kind, state, first_day, list(incident_id ORDER BY incident_id) AS incident_ids,
        count(DISTINCT node) AS nodes, max(last_day) AS last_day,
        CASE WHEN kind <> 'collector outage' THEN node END AS own_node,
        CASE WHEN kind NOT IN ('collector outage', 'silent node') THEN socket END AS own_socket,
        cores, os_cpus, next_clean_day, die_id, from_node, from_socket, ambiguous
    FROM changes
    WHERE is_news
    GROUP BY ALL
),
worded AS (
    SELECT *,
        CASE
            WHEN own_node IS NULL THEN 'collector'
            ELSE concat('node ', own_node, ' socket ' || own_socket)
        END AS place,
        CASE coalesce(len(cores), 0) WHEN 0 THEN 'cores' WHEN 1 THEN 'core ' || cores[1] ELSE 'cores ' || array_to_string(cores, ', ') END AS which,
        CASE kind
            WHEN 'core loss' THEN format('{} lost on {}, as the OS confirms', which, first_day)
            WHEN 'suspected core loss' THEN format('{} fell silent on {} and may be lost; no OS count confirms it', which, first_day)
            WHEN 'sensor dropout' THEN format('{} fell silent on {}, but the OS has all its CPUs', which, first_day)
            WHEN 'silent core' THEN format('{} gave no sample on {}, a partial day', which, first_day)
            WHEN 'fading core' THEN format('{} stopped for part of {}', which, first_day)
            WHEN 'collector outage' THEN format('{} node(s) fell silent together on {}', nodes, first_day)
            WHEN 'unmatched OS departure' THEN format('the OS showed {} CPUs on {}, which no socket''s sensors account for', os_cpus, first_day)
            WHEN 'missing metric' THEN format('the sensors of {} went missing across nodes on {}', which, first_day)
            WHEN 'renumbered' THEN format('cores seem to be renumbered from {} on, which hides the maps', first_day)
            WHEN 'no data' THEN format('no data from the fleet after {}', first_day - 1)
            WHEN 'map change' THEN CASE WHEN state IN ('withdrawn', 'merged') THEN format('another die after {}', first_day - 1) END
            ELSE format('fell silent on {}', first_day)
        END AS symptom,
        CASE state
            WHEN 'over' THEN if(kind IN ('missing metric', 'renumbered'), 'back to normal', 'reporting again')
            WHEN 'restored' THEN format('{} back by {}', which, next_clean_day)
            WHEN 'replaced' THEN format('die replaced by {}', next_clean_day)
            WHEN 'moved' THEN format('die {} here from node {} socket {} by {}', if(ambiguous, 'may have moved', 'moved'), from_node, from_socket, next_clean_day)
            WHEN 'relabelled' THEN format('has the map of socket {} by {}, so dies or tags were swapped', from_socket, next_clean_day)
            WHEN 'first mapped' THEN format('first mapped on {}', next_clean_day)
            WHEN 'merged' THEN 'now part of another incident'
            WHEN 'withdrawn' THEN 'withdrawn in the light of later data'
        END AS ending
    FROM grouped
)
SELECT
    (SELECT coalesce(max(number), 0) FROM earlier_news) + row_number() OVER (ORDER BY first_day, own_node, own_socket, incident_ids) AS number,
    $today::DATE AS reported, incident_ids, own_node AS node, own_socket AS socket, kind, state, first_day, cores, die_id,
    concat(
        place, ': ', coalesce(ending || ' (' || symptom || ')', ending, symptom), CASE WHEN state = 'replaced' THEN same_map END
    ) AS text
FROM worded LEFT JOIN returns USING (die_id)
UNION ALL BY NAME
FROM earlier_news
ORDER BY number;

COMMENT ON TABLE news IS 'One row per line that harvest watch has printed.';
COMMENT ON COLUMN news.number IS 'Counts the lines from 1, over all calls.';
COMMENT ON COLUMN news.reported IS 'The UTC day of the call.';
COMMENT ON COLUMN news.incident_ids IS 'The incidents that changed. A silent node or an outage has one per socket.';
COMMENT ON COLUMN news.node IS 'The node, as the telemetry names it. NULL for trouble of the collector.';
COMMENT ON COLUMN news.socket IS 'The socket within the node. NULL if it concerns no one socket.';
COMMENT ON COLUMN news.kind IS 'The incident''s kind at that time.';
COMMENT ON COLUMN news.state IS 'The incident''s state at that time; see incident_log.';
COMMENT ON COLUMN news.first_day IS 'The first day with a symptom.';
COMMENT ON COLUMN news.cores IS 'The cores affected, ascending.';
COMMENT ON COLUMN news.die_id IS 'The die that took over the socket, if the die changed.';
COMMENT ON COLUMN news.text IS 'The line, in words.';
