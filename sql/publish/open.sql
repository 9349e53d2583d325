-- Sends the published tables to $database, in a format that older clients open too. Working tables stay in memory.
-- Reads: nothing
.bail on
.read setup/check_values.sql
SET TimeZone = 'UTC';
ATTACH $database AS results (STORAGE_VERSION 'v1.0.0');
SET search_path = 'results.main,work.main';

-- Taken now, before any script sets a variable for its own use.
CREATE OR REPLACE TEMP TABLE opening_variables AS FROM duckdb_variables() WHERE name <> 'database';
