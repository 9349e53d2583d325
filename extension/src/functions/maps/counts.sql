-- The source, with a column of NULLs for each that it lacks: the macros over it then bind,
-- and can say in their own words what is missing. `is_listing` is constant, so it costs nothing.
SELECT node, socket, core, day, n, complete, counts.unobserved, state, numbering,
    typeof(state) <> '"NULL"' AND typeof(numbering) <> '"NULL"' AS is_listing
FROM (
    FROM harvest_table(source)
    UNION ALL BY NAME
    SELECT NULL AS node, NULL AS socket, NULL AS core, NULL AS day, NULL AS n, NULL AS complete,
        NULL AS unobserved, NULL AS state, NULL AS numbering
    WHERE false
) AS counts
