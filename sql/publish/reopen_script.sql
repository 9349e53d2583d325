-- Writes a script beside the database that restores this run's variables and opens its databases again.
-- Reads: input_files, opening_variables

-- The working tables include views on the count tables. The script refuses to open them if those files have
-- changed size, as when a later run on other data was cut short.
CREATE OR REPLACE VIEW work.input_size AS
SELECT sum(size) AS bytes FROM read_blob(escape_glob(getvariable('tables')) || '/*/*') SEMI JOIN input_files ON filename = file;

COPY (
    WITH variables AS (
        FROM opening_variables WHERE NOT is_input_constant(name)
        UNION ALL
        FROM duckdb_variables() WHERE is_input_constant(name)
    )
    SELECT unnest([
        '-- Reopens a finished run. Read it in the folder of the scripts, with $database set to the run''s database.',
        '.read parameters.sql',
        -- So that a relative path, such as that of rack_table, names the same file.
        format('SET file_search_path = ''{}'';', replace(current_setting('file_search_path'), '''', '''''')),
        string_agg(set_statement(name, value, type), chr(10) ORDER BY name),
        '.read open.sql',
        format(
            'SET VARIABLE checked = (SELECT error($tables || ''{}'') FROM input_size WHERE bytes <> {});',
            ' has changed since this run read it; run the whole pipeline again', (FROM input_size)
        ),
        'RESET VARIABLE checked;'
    ])
    FROM variables
) TO (beside_database('.reopen.sql')) (FORMAT csv, HEADER false, QUOTE '', ESCAPE '');
