-- Derives count tables from the raw archive at $data, keeps them under $out/store, and analyses them.
.read setup.sql
SET VARIABLE tables = $out || '/store';
.read ingest/run.sql
.read run.sql
