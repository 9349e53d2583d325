-- One row per row of a table of counted readings. A node and wattage may have several.
-- Reads: nothing
.read operations/common/data_files.sql

SET VARIABLE checked = require_columns(
    concat('harvest operations power: ', $data::VARCHAR), $data, [lower(coalesce($node_column, 'node')), 'power', 'nbocc'],
    'give the number of readings (nbocc) of each node and wattage'
) AND CASE
    WHEN coalesce($start, $stop) IS NULL THEN true
    ELSE error('harvest operations power: counts have no times; leave start and stop unset')
END;

CREATE OR REPLACE TABLE work.power_counts AS
WITH parsed AS (
    SELECT
        COLUMNS(lambda name: lower(name) = lower(coalesce(getvariable('node_column'), 'node'))) AS node,
        power, nbocc, TRY_CAST(power AS DOUBLE) AS watts, TRY_CAST(nbocc AS DOUBLE) AS times
    FROM harvest_table($data)
)
SELECT
    node, watts,
    CASE
        WHEN node IS NOT NULL AND isfinite(watts) AND watts >= 0 AND times BETWEEN 0 AND 2 ** 53 AND times = floor(times)
            THEN times::BIGINT
        ELSE error(concat(
            'harvest operations power: ', $data::VARCHAR, ' has a row with node ''', node, ''', power ''', power, ''' and nbocc ''',
            nbocc, '''; each row needs a node, watts from 0 up and a whole count'
        ))
    END AS readings
FROM parsed
WHERE is_wanted(node, NULL);
