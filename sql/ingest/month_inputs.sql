-- One row per month under $data: everything that its tables depend on. Reads listings and footers alone.
-- Reads: nothing
.read ingest/metrics.sql

CREATE OR REPLACE TEMP TABLE metric_files AS
SELECT year_month, plugin, metric, fingerprint, unnest(sources) AS filename, generate_subscripts(sources, 1) AS place
FROM harvest_metrics($data, list_concat(['p*_core*_temp', $scheduler_metric], $node_metrics));

SET VARIABLE source_globs = (
    SELECT coalesce(list(DISTINCT regexp_replace(filename, '([*?\[])', '[\1]', 'g')), []) FROM metric_files
);

CREATE OR REPLACE TEMP TABLE month_inputs AS
WITH file_states AS (
    SELECT
        year_month,
        md5(list((plugin, metric, fingerprint, size, epoch_us(last_modified)) ORDER BY plugin, metric, place)::VARCHAR) AS files
    FROM metric_files
    LEFT JOIN (SELECT filename, size, last_modified FROM read_blob($source_globs)) USING (filename)
    GROUP BY year_month
),
settings AS (
    SELECT string_agg(name || '=' || coalesce(if(name = 'samples_per_day', slots_per_day()::VARCHAR, value), 'NULL'), '; ' ORDER BY name) AS parameters
    FROM duckdb_variables()
    WHERE name IN (
        'sockets', 'cores', 'unobserved', 'node_type', 'samples_per_day',
        'thermal_decimate', 'thermal_min_rows', 'thermal_min_share'
    )
)
SELECT
    year_month, files, parameters,
    thermal_wanted(year_month) AS thermal,
    (SELECT extension_version FROM duckdb_extensions() WHERE extension_name = 'harvest') AS harvest,
    lower($on_incomplete) AS on_incomplete
FROM (SELECT year_month FROM harvest_inventory($data, sockets := $sockets, cores := $cores, unobserved := $unobserved))
LEFT JOIN file_states USING (year_month)
CROSS JOIN settings
ORDER BY year_month;
