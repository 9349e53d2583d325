-- One row per die that is in a socket at the end of the telemetry, with that socket's last numbering.
-- A die that was since seen elsewhere is no longer in a socket that has fallen silent.
-- Reads: numberings
CREATE OR REPLACE TABLE work.die_seats AS
SELECT *, max(valid_to) OVER (PARTITION BY node) AS seen_on
FROM numberings
QUALIFY valid_from = max(valid_from) OVER (PARTITION BY node, socket) AND valid_from = max(valid_from) OVER (PARTITION BY die_id);
