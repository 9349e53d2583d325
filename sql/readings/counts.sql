-- One row a core and day: $files hold counts already, in CSV or Parquet.
COPY (FROM _harvest_source($files)) TO ($tables || '/daily/daily.parquet');
