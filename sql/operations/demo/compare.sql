-- Prints what the six analyses wrote to the folder $out beside what was planted.
-- Reads: trouble_comparisons
.read demo/truth.sql
.read operations/demo/planted.sql
ATTACH $out || '/health.duckdb' AS health (READ_ONLY);
ATTACH $out || '/drift.duckdb' AS drift (READ_ONLY);
ATTACH $out || '/power.duckdb' AS power (READ_ONLY);
ATTACH $out || '/quarter_hours.duckdb' AS quarter_hours (READ_ONLY);
ATTACH $out || '/anomalies.duckdb' AS anomalies (READ_ONLY);
ATTACH $out || '/heat.duckdb' AS heat (READ_ONLY);
.read operations/demo/comparisons.sql

.print
.print Planted and found: nodes, or node/socket/core
FROM trouble_comparisons;
