-- One row per node and reason to look at it on the record's last day, the gravest first.
WITH reasons(urgency, node, socket, since, why) AS (
    SELECT if(reason = 'degraded now', 1, 2) AS urgency, node, socket, first_day,
        concat('Has lost ', coalesce(named('core', nullif(cores, [])), 'cores'), if(urgency = 1, '.', ', unless the sensor is at fault.'))
    FROM watchlist
    WHERE reason <> 'repeat offender'
    UNION ALL
    -- Format 1 began by listing dies that have left the fleet too.
    SELECT 3, seat.node, seat.socket, first_day, format('This processor has lost {} on {} occasions.', named('core', cores), episodes)
    FROM watchlist JOIN (FROM drawn_stays WHERE is_latest) AS seat USING (die_id)
    WHERE reason = 'repeat offender'
    QUALIFY valid_to = max(valid_to) OVER (PARTITION BY die_id)
    UNION ALL
    SELECT if(len(cores) > 0, 5, 4), node, socket, first_day,
        CASE
            WHEN len(cores) > 0 THEN format('Gives no reading for {}; the sensor may be at fault.', named('core', cores))
            WHEN kind = 'collector outage' THEN 'Has stopped reporting, together with many other nodes.'
            ELSE 'Has stopped reporting.'
        END
    FROM incidents
    WHERE kind IN ('silent socket', 'silent node', 'collector outage', 'sensor dropout', 'silent core') AND outcome = 'unresolved'
        -- A silence is also unresolved if the socket is back, and has yet to give a clean day.
        AND last_day >= (SELECT quantile_disc(last_clean_day, 0.5) FROM drawn_stays WHERE is_latest)
        AND NOT EXISTS (FROM dies WHERE (dies.node, dies.socket) = (incidents.node, incidents.socket) AND valid_to > last_day)
    UNION ALL
    SELECT 6, node, socket, since, 'Its latest readings fit no known processor, so it may hold another than is drawn here.'
    FROM current_sockets
    WHERE state = 'unidentified'
)
SELECT reasons.node::VARCHAR AS node, rack_name AS rack, list(socket ORDER BY socket) AS sockets, since, why,
    urgency <= 2 AS lacks_cores
FROM reasons JOIN racks USING (node)
GROUP BY urgency, reasons.node, rack_name, since, why
ORDER BY urgency, since DESC, reasons.node, why;
