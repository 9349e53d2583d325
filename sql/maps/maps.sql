-- One row per socket.
-- Reads: channel, presence, racks, recorded_days, reporting_sockets
CREATE OR REPLACE TABLE maps AS
-- A socket whose counts are all zero has no recorded day, but keeps its row.
WITH zero_counts AS (
    FROM presence ANTI JOIN reporting_sockets USING (node, socket) WHERE n = 0
),
recovered AS (
    FROM disable_map(
        'recorded_days', threshold := $threshold, cores := $cores, active := $active, slice_cores := $slice_cores,
        samples_per_day := $samples_per_day, unobserved := $unobserved
    )
    UNION ALL
    FROM disable_map('zero_counts', cores := $cores, slice_cores := $slice_cores)
)
SELECT
    node, socket,
    CASE WHEN channel.state = 'open' THEN COLUMNS(['disabled_slices', 'disabled_cores', 'pattern']) END AS "\0",
    clean_days,
    CASE WHEN channel.state = 'open' THEN supporting_days ELSE 0 END AS supporting_days,
    CASE
        WHEN channel.state = 'open' OR recovered.pattern IS NULL AND status_code <> 'renumbered' THEN status
        WHEN channel.state = 'closed' THEN 'closed channel: the collector numbers the cores compactly'
        ELSE 'undecidable channel: no socket shows a gap, so the cores may be renumbered'
    END AS status,
    unobserved_cores, rack,
    CASE WHEN channel.state = 'open' OR recovered.pattern IS NULL THEN status_code ELSE 'renumbered' END AS status_code
FROM recovered JOIN racks USING (node) CROSS JOIN channel
ORDER BY node, socket;

COMMENT ON TABLE maps IS 'One row per socket: the disable map that it showed on most clean days.';
COMMENT ON COLUMN maps.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN maps.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN maps.disabled_slices IS 'The slices whose cores are all disabled, ascending. NULL without a map.';
COMMENT ON COLUMN maps.disabled_cores IS 'The disabled core positions, ascending. NULL without a map.';
COMMENT ON COLUMN maps.pattern IS 'A character per position, from core 0 on: 1 active, 0 disabled, ? unobserved.';
COMMENT ON COLUMN maps.clean_days IS 'Days on which the expected number of cores reported, all fully sampled.';
COMMENT ON COLUMN maps.supporting_days IS 'The clean days that showed this map.';
COMMENT ON COLUMN maps.status IS 'ok, a caveat, or the reason why there is no map.';
COMMENT ON COLUMN maps.unobserved_cores IS 'Positions that the source never records, ascending.';
COMMENT ON COLUMN maps.rack IS 'The node''s rack.';
COMMENT ON COLUMN maps.status_code IS
    'The status in one word: ok, incomplete, renumbered, missing_metric, unexpected_count, ambiguous or no_clean_day.';
