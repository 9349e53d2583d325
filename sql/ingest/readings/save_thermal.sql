-- One row per socket and pair of cores of $month, written to a file under $tables.
-- Reads: reading_pairs
COPY (FROM reading_pairs WHERE year_month = $month) TO (format('{}/{}.parquet', $tables, $month));
