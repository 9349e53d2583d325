-- One row per run of days on which a socket lacks whole slices, while its other cores are fully sampled.
-- Reads: irregular_days, stays
CREATE OR REPLACE TABLE guard_episodes AS
WITH days AS (
    SELECT *, day - (row_number() OVER (PARTITION BY node, socket ORDER BY day))::INTEGER AS run
    FROM irregular_days
    WHERE n_cores < expected_cores AND len(silent_cores) % $slice_cores = 0 AND all_full
        AND cause NOT IN ('sensor dropout', 'reconfiguration')
),
runs AS (
    SELECT node, socket, min(day) AS first_day, max(day) AS last_day, united_cores(silent_cores) AS lost_cores
    FROM days
    GROUP BY node, socket, run
)
SELECT runs.*, array_to_string(lost_cores, ' ') AS lost_cores_text, later.first_day < runs.first_day AS same_map_after
FROM runs
ASOF LEFT JOIN stays AS later ON later.node = runs.node AND later.socket = runs.socket AND later.last_day > runs.last_day
ORDER BY ALL;

COMMENT ON TABLE guard_episodes IS
    'One row per run of days on which a socket lacks whole slices, as when the firmware guards faulty cores.';
COMMENT ON COLUMN guard_episodes.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN guard_episodes.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN guard_episodes.first_day IS 'The run''s first day.';
COMMENT ON COLUMN guard_episodes.last_day IS 'The run''s last day.';
COMMENT ON COLUMN guard_episodes.lost_cores IS 'The cores of the last clean day before that are silent, ascending.';
COMMENT ON COLUMN guard_episodes.lost_cores_text IS 'The same, separated by spaces, for tools without lists.';
COMMENT ON COLUMN guard_episodes.same_map_after IS 'Whether the next clean day shows the earlier map. NULL if none follows.';
