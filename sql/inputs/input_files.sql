-- One row a file of the count tables. Only daily/ must be there.
CREATE OR REPLACE TEMP TABLE input_files AS
SELECT parse_path(file)[-2] AS folder, file
FROM glob(regexp_replace($tables, '([*?\[])', '[\1]', 'g') || '/*/*')
WHERE folder IN ('daily', 'os_all', 'cov_all', 'power_all', 'thermal', 'configured_cpus', 'months')
    AND regexp_matches(parse_filename(file), '(?i)^[^._].*\.(parquet|csv|tsv)$');

SET VARIABLE input_files = (
    SELECT CASE
        WHEN list_contains(list(folder), 'daily') THEN map(list(folder), list(files))
        ELSE error('harvest: no daily counts under ' || $tables || '/daily; name the folder that holds daily/')
    END
    FROM (SELECT folder, list(file ORDER BY file) AS files FROM input_files GROUP BY folder)
);

-- A folder's rows, from Parquet or CSV, or none where it is absent.
CREATE OR REPLACE TEMP MACRO stored(folder) AS TABLE
FROM query(CASE
    WHEN getvariable('input_files')[folder] IS NULL THEN 'SELECT NULL AS node WHERE false'
    ELSE format(
        CASE
            WHEN getvariable('input_files')[folder][1] ILIKE '%.parquet'
                THEN 'FROM read_parquet({}, union_by_name := true, hive_partitioning := false)'
            ELSE 'FROM harvest_csv({})'
        END,
        format('getvariable(''input_files'')[''{}'']', folder)
    )
END);

-- Every table gives its nodes the type that they have in daily/, so that they join.
SET VARIABLE some_node = (SELECT min(node) FROM (FROM stored('daily') LIMIT 1));
CREATE OR REPLACE TEMP MACRO as_node(node) AS cast_to_type(node, getvariable('some_node'));

CREATE OR REPLACE TEMP MACRO utc_day(moment) AS make_timestamp(_harvest_utc_micros(moment))::DATE;

.read inputs/month_start.sql
.read inputs/shared_days.sql
