-- Fails on a variable that is no parameter. Read it after the user's settings, before any script sets variables of its own.
-- Reads: nothing
SET VARIABLE checked = (
    SELECT error(format(
        '''{}'' is no parameter; did you mean {}? parameters.sql lists them',
        name, (SELECT arg_min(known.name, damerau_levenshtein(known.name, given.name)) FROM default_parameters AS known)
    ))
    FROM run_parameters AS given
    WHERE default_value IS NULL AND NOT is_location(name)
    ORDER BY name
    LIMIT 1
);
RESET VARIABLE checked;
