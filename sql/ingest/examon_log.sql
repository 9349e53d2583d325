-- One row per message in the logs $data, which `mosquitto_sub -v` wrote from ExaMon's topics. They go to the Parquet
-- file $readings, a long table for harvest_readings, and the OS's CPU counts among them go to $cpu_counts.
-- A line is a topic of keys and values that ends in the metric, then a space, and then `value;seconds` or
-- {"v": value, "ts": milliseconds}. The last statement tells how many lines were not of that form.
-- Reads: nothing
COPY (
    WITH lines AS (
        SELECT split_part(trim(line), ' ', 1) AS topic, trim(trim(line)[length(topic) + 2:]) AS payload, line
        FROM read_csv(
            $data, columns := {'line': 'VARCHAR'}, header := false, auto_detect := false, delim := chr(1), quote := '',
            escape := '', strict_mode := false, hive_partitioning := false
        )
        -- The other channels carry commands.
        WHERE trim(line) <> '' AND (contains(line, '/chnl/data/') OR NOT contains(line, '/chnl/'))
    ),
    fields AS (
        SELECT line, starts_with(payload, '{') AS is_json,
            -- The last node, since a subscriber that was killed leaves half a line in front of the next.
            CASE WHEN contains('/' || topic, '/node/') THEN split_part(split_part('/' || topic, '/node/', -1), '/', 1) END AS node,
            split_part(topic, '/', -1) AS sensor,
            if(is_json, TRY(payload ->> 'v'), split_part(payload, ';', 1)) AS value,
            if(is_json, TRY((payload ->> 'ts')::DOUBLE) / 1000, TRY_CAST(split_part(payload, ';', 2) AS DOUBLE)) AS seconds,
            coalesce(node <> '' AND seconds BETWEEN 1e9 AND 1e10, false) AS is_whole
        FROM lines
    )
    -- Whole seconds, so that a line which is still being written has its final time or none.
    SELECT node, CASE WHEN is_whole THEN to_timestamp(floor(seconds)) END AS timestamp, CASE WHEN is_whole THEN sensor END AS sensor,
        if(is_whole, value, left(line, 200)) AS value
    FROM fields
) TO ($readings) (FORMAT parquet);

CREATE OR REPLACE TEMP VIEW examon_messages AS FROM read_parquet(regexp_replace($readings, '([*?\[])', '[\1]', 'g'), hive_partitioning := false);

COPY (
    SELECT node, (timestamp AT TIME ZONE 'UTC')::DATE AS day, TRY_CAST(value AS INTEGER) AS value, count(DISTINCT timestamp) AS n
    FROM examon_messages
    WHERE sensor = 'cpu_num' AND TRY_CAST(value AS INTEGER) > 0
    GROUP BY ALL
    ORDER BY ALL
) TO ($cpu_counts) (FORMAT parquet, WRITE_EMPTY_FILE false);

SELECT count(sensor) AS messages, count(*) - count(sensor) AS bad_lines, min(value) FILTER (sensor IS NULL) AS example FROM examon_messages;
