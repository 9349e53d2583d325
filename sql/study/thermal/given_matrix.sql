-- One row per pair of cores in the file named by pooled_matrix, which may hold either triangle or both.
-- Reads: nothing
CREATE OR REPLACE TEMP VIEW no_pooled_matrix AS SELECT 0 AS core_a, 0 AS core_b, 0 AS r WHERE false;
CREATE OR REPLACE TEMP TABLE given_rows AS FROM harvest_table(coalesce($pooled_matrix, 'no_pooled_matrix'));

CREATE OR REPLACE TEMP MACRO refuse_matrix(problem) AS
    error(format('harvest: pooled_matrix {}: {}', getvariable('pooled_matrix'), problem));

SET VARIABLE given_columns = (
    SELECT CASE
        WHEN NOT list_has_all(list(lower(column_name)), ['core_a', 'core_b', 'r']) THEN refuse_matrix(
            'it needs the columns core_a, core_b and r, but has ' || string_agg(column_name, ', ')
        )
        ELSE list(column_name)
    END
    FROM (DESCRIBE given_rows)
);

CREATE OR REPLACE TABLE work.given_matrix AS
WITH cells AS (
    SELECT core_a::VARCHAR AS core_a, core_b::VARCHAR AS core_b, r::VARCHAR AS r, sockets::VARCHAR AS sockets
    FROM (FROM given_rows UNION ALL BY NAME SELECT NULL AS sockets WHERE false)
),
numbers AS (
    SELECT
        concat_ws(', ', core_a, core_b, r, sockets) AS as_written,
        TRY_CAST(core_a AS DOUBLE) AS a, TRY_CAST(core_b AS DOUBLE) AS b,
        TRY_CAST(r AS DOUBLE) AS correlation, TRY_CAST(sockets AS DOUBLE) AS socket_count,
        CASE
            WHEN NOT list_has_all(range($cores), [coalesce(a, -1), coalesce(b, -1)])
                THEN format('its cores must be whole numbers from 0 to {} (cores)', $cores - 1)
            WHEN r IS NOT NULL AND NOT coalesce(abs(correlation) <= 1, false) THEN 'r must be a number from -1 to 1'
            WHEN r || sockets IS NOT NULL AND NOT coalesce(socket_count >= 1 AND socket_count % 1 = 0, false)
                THEN 'sockets must be a positive whole number'
        END AS problem
    FROM cells
),
pairs AS (
    SELECT
        least(a, b) AS core_a, greatest(a, b) AS core_b, min(correlation) AS r, max(socket_count) AS sockets,
        min(as_written) AS as_written,
        coalesce(min(problem), if(max(correlation) - r > 1e-9, 'another row gives that pair another r', NULL))
            AS problem
    FROM numbers
    GROUP BY core_a, core_b
)
-- An empty r is a pair that no socket has.
SELECT core_a::INTEGER AS core_a, core_b::INTEGER AS core_b, r, sockets::BIGINT AS sockets
FROM pairs
WHERE CASE
    WHEN problem IS NULL THEN core_a < core_b AND r IS NOT NULL
    ELSE refuse_matrix(format('row "{}": {}', as_written, problem))
END;

SET VARIABLE given_pairs = (
    SELECT if(count(*) = 0 AND $pooled_matrix IS NOT NULL, refuse_matrix('it gives no r for two cores'), count(*))
    FROM given_matrix
);
