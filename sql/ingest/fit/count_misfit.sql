-- One row if the daily counts do not fit parameters that the user chose: a warning. With defaults it is an error.
-- Reads: suggestion
CREATE OR REPLACE TABLE work.misfit AS
SELECT warn_or_stop(
    bool_and(is_changed) FILTER (NOT fits),
    format(
        'the data do not fit the value of {}, so few sockets or none would get a map. '
        || e'Save these lines in a file, and pass it with --fleet:\n\n{}\n',
        string_agg(name, ', ' ORDER BY place) FILTER (NOT fits), string_agg(statement, chr(10) ORDER BY place)
    )
) AS warning
FROM suggestion JOIN run_parameters USING (name)
HAVING NOT bool_and(fits);
