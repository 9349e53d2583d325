-- One row per metric, node and UTC day; for a counted metric, one per value that it had on that day.
-- Reads: month_daily

-- As a constant, so that nothing is scanned for a month without counts.
SET VARIABLE month_to_summarise = (SELECT $month FROM month_daily LIMIT 1);

-- A month has hundreds of millions of these, so they are grouped by numbers rather than by text.
CREATE OR REPLACE TEMP VIEW node_readings AS
SELECT
    list_position(getvariable('node_metrics'), metric) AS metric_number, node,
    epoch_us(timestamp) AS micros, micros // 86400000000 AS day_number, value::DOUBLE AS reading,
    CASE WHEN metric_number <= len(getvariable('counted_metrics')) THEN reading END AS level
FROM harvest_read(
    getvariable('data'), getvariable('node_metrics'), months := getvariable('month'), columns := 'node',
    node_type := CASE upper(getvariable('node_type')) WHEN 'VARCHAR' THEN 'VARCHAR' END, on_missing := 'skip'
)
WHERE year_month = getvariable('month_to_summarise') AND isfinite(reading) AND timestamp >= to_timestamp(0);

CREATE OR REPLACE TEMP MACRO summarised(readings) AS TABLE
SELECT
    metric_number, node, day_number, level, count(*) AS n, min(reading) AS min, max(reading) AS max,
    -- A sum of integers does not depend on the order of the rows. It is exact for a FLOAT from 0.5 up.
    CASE WHEN greatest(-min, max) < 2 ** 38 THEN sum(TRY_CAST(reading * 2 ** 24 AS BIGINT)) / 2 ** 24 ELSE sum(reading) END
        / n AS mean,
    bit_count(bitstring_agg(
        (micros % 86400000000) // (86400000000 // slots_per_day()),
        0, slots_per_day()
    )) AS slots
FROM query_table(readings)
GROUP BY metric_number, node, day_number, level;

CREATE OR REPLACE TEMP TABLE first_summaries AS FROM summarised('node_readings');

-- A sample that arrived twice counts once. Finding those takes a row of memory per sample, so only the
-- days with two samples in one time slot are read again.
CREATE OR REPLACE TEMP VIEW crowded_days AS FROM first_summaries WHERE n > slots;

CREATE OR REPLACE TEMP VIEW distinct_readings AS
SELECT metric_number, node, day_number, level, micros, max(reading) AS reading
FROM node_readings
SEMI JOIN crowded_days USING (metric_number, node, day_number)
WHERE getvariable('any_crowded')
GROUP BY ALL;

SET VARIABLE any_crowded = EXISTS (FROM crowded_days);
SET VARIABLE example_node = (SELECT min(node) FROM month_daily);

CREATE OR REPLACE TEMP TABLE day_summaries AS
WITH summaries AS (
    FROM first_summaries ANTI JOIN crowded_days USING (metric_number, node, day_number)
    UNION ALL
    FROM summarised('distinct_readings')
),
-- A host whose name does not fit $node_type, such as a login node, has no cores in daily/ and is left out.
typed AS (
    SELECT * REPLACE (try(cast_to_type(node, $example_node)) AS node)
    FROM summaries
    WHERE upper($node_type) = 'VARCHAR' OR regexp_full_match(node::VARCHAR, '-?\d+')
)
SELECT
    $node_metrics[metric_number] AS metric, node, DATE '1970-01-01' + day_number::INTEGER AS day,
    level, n, min, max, mean
FROM typed
WHERE node IS NOT NULL;
