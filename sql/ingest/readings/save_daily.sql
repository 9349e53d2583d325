-- One row per core and day of $month, written to a file under $tables.
-- Reads: reading_counts
COPY (FROM reading_counts WHERE day BETWEEN month_start($month) AND last_day(month_start($month)))
TO (format('{}/{}.parquet', $tables, $month));
