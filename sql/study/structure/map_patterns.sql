-- One row per distinct map.
-- Reads: mapped_sockets
CREATE OR REPLACE TABLE map_patterns AS
SELECT array_to_string(disabled_slices, ' ') AS slices, count(*) AS sockets, sockets / sum(sockets) OVER () AS share
FROM mapped_sockets
GROUP BY disabled_slices
ORDER BY sockets DESC, disabled_slices;

COMMENT ON TABLE map_patterns IS 'One row per distinct map, the commonest first.';
COMMENT ON COLUMN map_patterns.slices IS 'The disabled slices, ascending, with spaces between.';
COMMENT ON COLUMN map_patterns.sockets IS 'The sockets with this map.';
COMMENT ON COLUMN map_patterns.share IS 'Their share of all sockets with a map.';
