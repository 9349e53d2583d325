-- Fails if a claim differs for no known reason.
-- Reads: claims
SET VARIABLE unexplained_claims = (
    SELECT error(format(
        E'harvest: these claims differ from the study for no known reason:\n{}\n'
        || 'Check that the tables are the published ones, and that no script was changed.',
        string_agg(
            format('  {}: published {}, computed {}', claim, published, coalesce(computed::VARCHAR, 'nothing')),
            E'\n' ORDER BY rowid
        )
    ))
    FROM claims
    WHERE status = 'differs' AND starts_with(note, 'Unexplained')
    HAVING count(*) > 0
);
