-- One row per spell in which a socket's daily mean power does not change at all.
-- Reads: mapped_sockets, power_days
CREATE OR REPLACE TABLE frozen_power AS
WITH days AS (
    SELECT node, socket, day, mean, lag(day) OVER history AS day_before, mean = lag(mean) OVER history AS repeated,
        row_number() OVER history AS number
    FROM power_days
    WHERE isfinite(mean) AND EXISTS (FROM mapped_sockets)
    WINDOW history AS (PARTITION BY node, socket ORDER BY day)
),
repeats AS (
    SELECT *, number - row_number() OVER (PARTITION BY node, socket ORDER BY day) AS spell FROM days WHERE repeated
)
SELECT node, socket, min(day_before) AS first_day, max(day) AS last_day, count(*) + 1 AS days, min(mean) AS watts
FROM repeats
GROUP BY node, socket, spell
HAVING days >= $frozen_days
ORDER BY node, socket, first_day;

COMMENT ON TABLE frozen_power IS 'One row per spell in which a socket''s power reading is frozen: its daily mean never changes.';
COMMENT ON COLUMN frozen_power.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN frozen_power.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN frozen_power.first_day IS 'The first day with this mean.';
COMMENT ON COLUMN frozen_power.last_day IS 'The last day with this mean.';
COMMENT ON COLUMN frozen_power.days IS 'The days of the spell that have a reading.';
COMMENT ON COLUMN frozen_power.watts IS 'The frozen reading.';
