-- Sends every table that is not TEMP to $database, in a format that older clients open too.
.bail on
SET TimeZone = 'UTC';
ATTACH $database AS results (STORAGE_VERSION 'v1.0.0');
USE results;

-- Taken now, before the scripts add working variables of their own.
CREATE OR REPLACE TEMP TABLE run_parameters AS SELECT name, value FROM duckdb_variables() WHERE name <> 'database';
