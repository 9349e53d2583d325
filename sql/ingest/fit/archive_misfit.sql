-- One row if the archive at $data has core sensors beyond $sockets or $cores, which the counts would never show:
-- a warning if the user chose those parameters, and otherwise an error. It looks at $month alone, if that is set.
-- Reads: nothing
CREATE OR REPLACE TABLE work.misfit AS
WITH sensors AS (
    SELECT unnest(regexp_extract(metric, '^p(\d+)_core(\d+)_temp$', ['sockets', 'cores']))
    FROM harvest_metrics($data, 'p*_core*_temp', months := coalesce(getvariable('month'), '*'))
    WHERE rows > 0
),
extents AS (
    SELECT name, max(TRY_CAST(highest AS INTEGER)) + 1 AS needed
    FROM (UNPIVOT sensors ON sockets, cores INTO NAME name VALUE highest)
    GROUP BY name
)
SELECT warn_or_stop(
    bool_and(is_changed),
    format(
        'the archive has sensors beyond the value of {}, which would not be read. '
        || e'`harvest suggest` prints a file for --fleet, with at least:\n\n{}\n',
        string_agg(name, ', ' ORDER BY name DESC),
        string_agg(format('SET VARIABLE {} = {};', name, needed), chr(10) ORDER BY name DESC)
    )
) AS warning
FROM extents JOIN run_parameters USING (name)
WHERE needed > TRY_CAST(value AS DOUBLE)
HAVING count(*) > 0;
