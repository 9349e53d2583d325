-- One row per incident ever reported, as it stands now, and whether that is news.
-- Late days can move an incident's first day, and further days can change its kind. So a finding continues the
-- logged incident of the same place whose days it overlaps, and keeps that id.
-- Reads: findings, earlier_incidents
CREATE OR REPLACE TABLE work.changes AS
WITH found AS MATERIALIZED (
    SELECT *, row_number() OVER (ORDER BY first_day, node, socket, topic, last_day, kind) AS finding FROM findings
),
pairs AS MATERIALIZED (
    SELECT finding, incident_id, row_number() OVER (
        ORDER BY found.topic <> old.topic, abs(found.first_day - old.first_day), old.state IN ('withdrawn', 'merged'),
            found.kind <> old.kind, incident_id, finding
    ) AS rank,
        found.topic = old.topic OR 'map change' IN (found.topic, old.topic) AS can_continue
    FROM found JOIN earlier_incidents AS old
        ON found.node::VARCHAR IS NOT DISTINCT FROM old.node::VARCHAR AND found.socket IS NOT DISTINCT FROM old.socket
            AND found.first_day <= old.last_day AND old.first_day <= found.last_day
    WHERE found.node IS NOT NULL OR found.topic = old.topic
),
links AS (
    SELECT finding, incident_id
    FROM pairs
    WHERE can_continue
    QUALIFY rank = least(min(rank) OVER (PARTITION BY finding), min(rank) OVER (PARTITION BY incident_id))
),
continued AS (
    SELECT incident_id, first_reported, found.*,
        -- Which other sockets were silent too, and what a die is called, may change without being news.
        found.state <> old.state OR found.topic <> old.topic OR found.topic NOT IN ('silence', 'missing metric') AND (
            (found.kind, found.cores, found.disabled_cores, found.from_node::VARCHAR, found.from_socket)
                IS DISTINCT FROM (old.kind, old.cores, old.disabled_cores, old.from_node::VARCHAR, old.from_socket)
        ) AS is_news
    FROM found JOIN links USING (finding) JOIN earlier_incidents AS old USING (incident_id)
),
taken_names AS (
    SELECT regexp_replace(incident_id, '#\d+$', '') AS name, count(*) AS taken FROM earlier_incidents GROUP BY name
),
fresh AS (
    SELECT name || coalesce('#' || nullif(coalesce(taken, 0) + row_number() OVER (PARTITION BY name ORDER BY finding), 1), '') AS incident_id,
        $today::DATE AS first_reported, * EXCLUDE (name, taken), $log IS NOT NULL AS is_news
    FROM (SELECT *, concat_ws('/', first_day, coalesce(node::VARCHAR, 'collector'), socket) AS name FROM found ANTI JOIN links USING (finding))
    LEFT JOIN taken_names USING (name)
),
present AS MATERIALIZED (
    FROM continued UNION ALL BY NAME FROM fresh
),
-- An incident that no finding continues has become part of another, or later data have refuted it.
absorbed AS (
    SELECT pairs.incident_id, bool_or(can_continue) AS is_absorbed
    FROM pairs JOIN present USING (finding)
    GROUP BY ALL
),
vanished AS (
    SELECT old.*,
        CASE
            WHEN state IN ('withdrawn', 'merged') THEN state
            WHEN topic = 'no data' THEN 'over'
            WHEN is_absorbed THEN 'merged'
            ELSE 'withdrawn'
        END AS new_state
    FROM earlier_incidents AS old ANTI JOIN links USING (incident_id) LEFT JOIN absorbed USING (incident_id)
)
SELECT * EXCLUDE (finding) FROM present
UNION ALL BY NAME
SELECT * EXCLUDE (new_state) REPLACE (new_state AS state), new_state <> state AND (new_state <> 'merged' OR state = 'open') AS is_news
FROM vanished;
