-- One row per incident, and one per line of news, that earlier calls logged under $log. The first call passes NULL.
-- Reads: findings
CREATE OR REPLACE TEMP MACRO logged(name) AS TABLE
FROM query(CASE
    WHEN getvariable('log') IS NULL THEN 'SELECT NULL AS node WHERE false'
    ELSE format('FROM read_parquet(getvariable(''log'') || ''/{}'', hive_partitioning := false)', name)
END);

CREATE OR REPLACE TABLE work.earlier_incidents AS
SELECT '' AS incident_id, NULL::DATE AS first_reported, * FROM findings WHERE false
UNION ALL BY NAME
FROM logged('incident_log.parquet');

CREATE OR REPLACE TABLE work.earlier_news AS
SELECT 0::BIGINT AS number WHERE false
UNION ALL BY NAME
FROM logged('news.parquet');
