-- One row per core and stay of a die in a socket.
-- Reads: drift_days
CREATE OR REPLACE TABLE drift_cores AS
WITH cores AS (
    SELECT
        node, socket, die_id, core, min(first_step) AS first_step, max(last_step) AS last_step,
        sum(steps)::BIGINT AS steps, sum(if(is_judged, steps, 0))::BIGINT AS judged_steps,
        count(*) FILTER (alert = 'soft') AS soft_alerts, count(*) FILTER (alert = 'hard') AS hard_alerts,
        CASE WHEN bool_or(is_judged) THEN
            list_median(max_by(low, day, $drift_warm_up_days)) - list_median(min_by(low, day, $drift_warm_up_days))
        END AS drift_degrees,
        count(*) FILTER (is_judged) AS judged_days
    FROM drift_days
    GROUP BY node, socket, die_id, stay_start, core
)
SELECT *, row_number() OVER (ORDER BY hard_alerts DESC, abs(drift_degrees) DESC NULLS LAST, node, socket, core, first_step) AS rank
FROM cores
ORDER BY rank;

COMMENT ON TABLE drift_cores IS 'One row per core and stay of its die in a socket, the likeliest drift first.';
COMMENT ON COLUMN drift_cores.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN drift_cores.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN drift_cores.die_id IS 'The die, as in dies. NULL gathers the days whose die is unknown, which are not judged.';
COMMENT ON COLUMN drift_cores.core IS 'The position on the die.';
COMMENT ON COLUMN drift_cores.first_step IS 'The first step with a reading, in UTC. A step is aggregate_step long.';
COMMENT ON COLUMN drift_cores.last_step IS 'The last one.';
COMMENT ON COLUMN drift_cores.steps IS 'Steps with a reading.';
COMMENT ON COLUMN drift_cores.judged_steps IS 'Those after the warm-up.';
COMMENT ON COLUMN drift_cores.soft_alerts IS 'Days with a soft alert.';
COMMENT ON COLUMN drift_cores.hard_alerts IS 'Days with a hard alert.';
COMMENT ON COLUMN drift_cores.drift_degrees IS 'Its offset at rest in its last days, less that in its first days. It shows a slow creep too.';
COMMENT ON COLUMN drift_cores.judged_days IS 'Days after the warm-up.';
COMMENT ON COLUMN drift_cores.rank IS 'From 1, by hard alerts and then by the size of drift_degrees.';
