-- Writes a script beside the database that restores this run's variables and opens its databases again.
-- Reads: opening_variables
COPY (
    WITH variables AS (
        FROM opening_variables WHERE NOT is_input_constant(name)
        UNION ALL
        FROM duckdb_variables() WHERE is_input_constant(name)
    )
    SELECT unnest([
        '-- Reopens a finished run. Read it in the folder of the scripts, with $database set to the run''s database.',
        '.read parameters.sql',
        string_agg(set_statement(name, value, type), chr(10) ORDER BY name),
        '.read open.sql'
    ])
    FROM variables
) TO (beside_database('.reopen.sql')) (FORMAT csv, HEADER false, QUOTE '', ESCAPE '');
