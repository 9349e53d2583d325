-- One row an incident, in the order of racks and nodes. The commonest kinds get the lowest layer.
WITH events AS (
    SELECT * REPLACE (CASE WHEN kind = 'map change' THEN class ELSE kind END AS kind) FROM incidents
    -- Hundreds of these would hide everything else.
    WHERE NOT (kind = 'collector outage' AND outcome = 'restored')
)
SELECT
    events.node::VARCHAR AS node, rack_name AS rack, kind, first_day::VARCHAR AS day, last_day::VARCHAR AS last_day,
    concat_ws('; ', 'socket ' || socket, evidence, outcome || ' within ' || days_to_repair || ' day(s)') AS detail,
    -count(*) OVER (PARTITION BY kind) AS layer
FROM events
JOIN racks USING (node, rack)
ORDER BY events.rack, events.node, first_day, socket, kind;
