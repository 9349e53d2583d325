-- One row an incident. The commonest kinds come first, so that the rare ones are drawn on top.
WITH events AS (
    SELECT * REPLACE (CASE WHEN kind = 'map change' THEN class ELSE kind END AS kind) FROM incidents
)
SELECT
    node::VARCHAR AS node, rack, kind, first_day::VARCHAR AS day, last_day::VARCHAR AS last_day,
    concat_ws('; ', 'socket ' || socket, evidence, outcome || ' within ' || days_to_repair || ' day(s)') AS detail
FROM events
ORDER BY count(*) OVER (PARTITION BY kind) DESC, kind, first_day, events.node, socket;
