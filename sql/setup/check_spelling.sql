-- Fails on a variable whose name is nearly a parameter's. In the bare shell, other names may be the user's own.
-- Reads: nothing
SET VARIABLE checked = (
    SELECT error(format('''{}'' is no parameter; did you mean {}? parameters.sql lists them', given.name, known.name))
    FROM run_parameters AS given
    JOIN (FROM default_parameters ANTI JOIN preset_variables USING (name, value)) AS known
        ON damerau_levenshtein(lower(given.name), known.name) BETWEEN 1 AND greatest(1, len(known.name) // 5)
    WHERE (default_value IS NULL OR (given.name, default_value) IN (SELECT (name, value) FROM preset_variables))
        AND NOT is_location(given.name)
    ORDER BY given.name, known.name
    LIMIT 1
);
RESET VARIABLE checked;
