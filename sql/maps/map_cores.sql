-- One row per socket and core position.
-- Reads: maps
CREATE OR REPLACE TABLE map_cores AS
SELECT
    node, socket, rack, core::INTEGER AS core, (core // $slice_cores)::INTEGER AS slice,
    CASE pattern[core + 1]
        WHEN '1' THEN 'active' WHEN '0' THEN 'disabled' WHEN '?' THEN 'unobserved' ELSE 'unknown'
    END AS state,
    CASE state WHEN 'active' THEN false WHEN 'disabled' THEN true END AS disabled
FROM maps, range($cores) AS positions(core)
ORDER BY node, socket, core;

COMMENT ON TABLE map_cores IS 'One row per socket and core position: the maps in plain types, for BI tools.';
COMMENT ON COLUMN map_cores.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN map_cores.socket IS 'The socket within the node, from 0.';
COMMENT ON COLUMN map_cores.rack IS 'The node''s rack.';
COMMENT ON COLUMN map_cores.core IS 'The position on the die, from 0.';
COMMENT ON COLUMN map_cores.slice IS 'The slice that holds the core.';
COMMENT ON COLUMN map_cores.state IS 'active, disabled, unobserved (never recorded) or unknown (the socket has no map).';
COMMENT ON COLUMN map_cores.disabled IS 'Whether the core is disabled. NULL where that is not known.';
