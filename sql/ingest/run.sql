-- Derives the count tables of every month under $data into the empty folder $tables, in the bare shell.
-- `harvest run` does the same, and can resume. SQL has no loop, so this writes one out and reads it.
.bail on
COPY (
    SELECT format(e'SET VARIABLE month = \'{}\';\n.read ingest/month.sql', replace(year_month, '''', ''''''))
    FROM harvest_inventory($data)
    ORDER BY year_month
) TO 'ingest/each_month.tmp' (FORMAT csv, HEADER false, QUOTE '', ESCAPE '');
.read ingest/each_month.tmp
