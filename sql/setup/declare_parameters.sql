-- One row per parameter, with its default. A file that adds parameters reads this script as its last line.
-- Reads: nothing
CREATE TEMP TABLE IF NOT EXISTS default_parameters AS FROM duckdb_variables() LIMIT 0;
INSERT INTO default_parameters
FROM duckdb_variables() ANTI JOIN default_parameters USING (name) WHERE NOT is_location(name);
