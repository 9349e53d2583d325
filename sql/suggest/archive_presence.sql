-- One row a core and UTC day of the raw archive at $data, whatever its shape.
CREATE OR REPLACE TEMP VIEW presence AS
SELECT *, NULL AS unobserved
FROM harvest_presence(getvariable('data'), sockets := 16, cores := 256, on_incomplete := 'allow', node_type := 'VARCHAR');
