-- One row a core and UTC day with a reading.
CREATE OR REPLACE TEMP TABLE daily AS
FROM harvest_counts($tables || '/readings.parquet', omits_silent := $omits_silent, cores := $cores);

COPY daily TO ($tables || '/daily/daily.parquet');
