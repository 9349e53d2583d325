-- Fails on a parameter whose value is not of its default's kind, or that parameters.sql has overwritten.
-- Reads: nothing
SET VARIABLE checked = (
    WITH changed AS (
        SELECT name, now.value, now.type, defaults.value AS default_value, defaults.type AS default_type,
            CASE WHEN now.type <> 'VARCHAR' THEN TRY_CAST(now.value AS DOUBLE) END AS number,
            coalesce(number >= 0 AND number % 1 = 0, false) AS is_whole
        FROM duckdb_variables() AS now JOIN default_parameters AS defaults USING (name)
        WHERE now.value <> defaults.value
    ),
    judged AS (
        SELECT name, value, default_value, CASE
            WHEN name IN ('sockets', 'cores', 'slice_cores', 'quad_cores', 'threads_per_core', 'nodes_per_rack')
                THEN if(is_whole AND number > 0, NULL, 'a whole number from 1 up')
            WHEN default_type IN ('INTEGER', 'BIGINT') THEN if(is_whole, NULL, 'a whole number from 0 up')
            WHEN default_type = 'DOUBLE' AND regexp_matches(name, '^threshold$|(share|confidence|alpha)$')
                THEN if(number BETWEEN 0 AND 1, NULL, 'a number from 0 to 1')
            WHEN default_type = 'DOUBLE' THEN if(isfinite(number), NULL, 'a number')
            WHEN default_type = 'BOOLEAN' THEN if(value IN ('true', 'false'), NULL, 'true or false')
            WHEN value = 'NULL' THEN NULL
            WHEN default_type IN ('DATE', 'TIMESTAMP')
                THEN if(TRY_CAST(value AS TIMESTAMP) IS NOT NULL, NULL, 'a date such as 2022-08-31')
            WHEN default_type IN ('INTEGER[]', 'DOUBLE[]') THEN if(
                type LIKE '%[]' AND list_count(TRY_CAST(value AS DOUBLE[])) = len(TRY_CAST(value AS VARCHAR[])),
                NULL, 'a list of numbers in square brackets'
            )
        END AS wanted
        FROM changed
    ),
    faults AS (
        SELECT format('{} must be {}, not {}; its default is {}', name, wanted, if(value = '', 'empty', value), default_value) AS fault
        FROM judged
        WHERE wanted IS NOT NULL
        UNION ALL
        SELECT format('{} was set before parameters.sql, which replaced it; set it after that file', name)
        FROM run_parameters AS now JOIN preset_variables AS preset USING (name)
        WHERE preset.value NOT IN (now.value, default_value)
    )
    SELECT error(min(fault)) FROM faults HAVING count(*) > 0
);
RESET VARIABLE checked;
