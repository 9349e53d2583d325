-- Analyses the count tables under $data.
.read setup.sql
SET VARIABLE tables = $data;
.read run.sql
