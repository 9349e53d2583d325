-- One row a month, socket and pair of cores. Run it after run.sql, with a folder thermal/ under $tables.
COPY (
    FROM harvest_reading_corr(
        $tables || '/readings.parquet', cadence := to_microseconds(round(86400e6 / slots_per_day())::BIGINT),
        decimate := $readings_decimate, min_rows := $readings_min_rows
    )
) TO ($tables || '/thermal/thermal.parquet');
