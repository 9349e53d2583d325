-- One row a core and day: $files hold counts already, in CSV or Parquet.
COPY (FROM harvest_table($files)) TO ($tables || '/daily/daily.parquet');
