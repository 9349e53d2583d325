-- One row per core and UTC day of the raw archive at $data, whatever its shape.
-- Reads: nothing
CREATE OR REPLACE TEMP TABLE presence AS
SELECT *, NULL AS unobserved
FROM harvest_presence($data, sockets := 16, cores := 256, on_incomplete := 'allow', node_type := 'VARCHAR');
