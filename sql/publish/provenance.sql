-- One row per fact about this run.
-- Reads: input_files, opening_variables
CREATE OR REPLACE TABLE provenance AS
SELECT 'format' AS kind, 'format_version' AS name, '1' AS value
UNION ALL
SELECT 'software', 'duckdb', version()
UNION ALL
SELECT 'software', 'harvest', extension_version FROM duckdb_extensions() WHERE extension_name = 'harvest'
UNION ALL
SELECT 'input', folder, file FROM input_files
UNION ALL
SELECT 'parameter', name, value FROM opening_variables
ORDER BY ALL;

COMMENT ON TABLE provenance IS 'One row per fact about the run that wrote this database.';
COMMENT ON COLUMN provenance.kind IS 'format, software, input or parameter. Seeds are parameters.';
COMMENT ON COLUMN provenance.name IS 'What the row records; for an input, the table that it belongs to.';
COMMENT ON COLUMN provenance.value IS 'The version, path or setting, as text.';
