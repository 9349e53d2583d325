-- One row per core and day: the files in $data hold counts already.
-- Reads: nothing
COPY (FROM harvest_table($data)) TO ($tables || '/daily/daily.parquet');
