-- Opens the pipeline's two databases: the results at $database, and beside it the working tables that stages hand on.
-- Reads: nothing
.bail on
.read setup/check_spelling.sql
.read publish/open.sql

USE results;
DETACH work;
ATTACH beside_database('.work.duckdb') AS work;
SET search_path = 'results.main,work.main';
