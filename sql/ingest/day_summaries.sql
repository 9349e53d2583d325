-- One row a metric, node and UTC day; for a counted metric, one for each of the day's values.

CREATE OR REPLACE TEMP VIEW node_readings AS
SELECT
    metric, node, epoch_us(timestamp) AS micros, micros // 86400000000 AS day_number, value::DOUBLE AS reading,
    CASE WHEN list_contains(getvariable('counted_metrics'), metric) THEN reading END AS level
FROM harvest_read(
    getvariable('data'), getvariable('node_metrics'), months := getvariable('month'),
    columns := 'node', node_type := 'VARCHAR', on_missing := 'skip'
)
WHERE year_month = getvariable('admitted') AND isfinite(reading) AND micros >= 0 AND node IS NOT NULL;

CREATE OR REPLACE TEMP MACRO summarised(readings) AS TABLE
SELECT
    metric, node, day_number, level, count(*) AS n, min(reading) AS min, max(reading) AS max,
    -- A sum of integers does not depend on the order of the rows. It is exact for a FLOAT from 0.5 up.
    CASE WHEN greatest(-min, max) < 2 ** 38 THEN sum(TRY_CAST(reading * 2 ** 24 AS BIGINT)) / 2 ** 24 ELSE sum(reading) END
        / n AS mean,
    bit_count(bitstring_agg(
        (micros % 86400000000) // (86400000000 // getvariable('samples_per_day')::BIGINT),
        0, getvariable('samples_per_day')::BIGINT
    )) AS slots
FROM query_table(readings)
GROUP BY metric, node, day_number, level;

CREATE OR REPLACE TEMP TABLE first_summaries AS FROM summarised('node_readings');

-- A sample that arrived twice counts once. Looking for those takes a row of memory a sample, so only
-- the days with two samples in one time slot are read again. Nearly always there are none.
SET VARIABLE crowded_metrics = (SELECT coalesce(list(DISTINCT metric), []) FROM first_summaries WHERE n > slots);

CREATE OR REPLACE TEMP VIEW distinct_readings AS
SELECT metric, readings.node, day_number, level, micros, max(reading) AS reading
FROM (FROM node_readings WHERE list_contains(getvariable('crowded_metrics'), metric)) AS readings
SEMI JOIN (FROM first_summaries WHERE n > slots) USING (metric, node, day_number)
GROUP BY ALL;

-- A host whose name does not fit $node_type, such as a login node, has no cores in daily/ and is left out.
SET VARIABLE example_node = (SELECT min(node) FROM month_daily);

CREATE OR REPLACE TEMP TABLE day_summaries AS
WITH summaries AS (
    FROM first_summaries
    ANTI JOIN (FROM first_summaries WHERE n > slots) USING (metric, node, day_number)
    UNION ALL
    FROM summarised('distinct_readings')
)
SELECT
    metric, try(cast_to_type(node, $example_node)) AS node, DATE '1970-01-01' + day_number::INTEGER AS day,
    level, n, min, max, mean
FROM summaries
WHERE upper($node_type) = 'VARCHAR' OR regexp_full_match(summaries.node, '-?\d{1,18}') AND try(cast_to_type(summaries.node, $example_node)) IS NOT NULL;
