-- One row: the [socket, core] pairs for which any readings have had a sensor, and for each socket from 0 on the
-- positions that are therefore unobserved. $recorded holds the earlier pairs, and the files $parts the new counts.
-- Reads: nothing
WITH positions AS (
    SELECT [socket, core]::INTEGER[] AS position
    FROM query(if(
        len($parts) > 0, 'FROM read_parquet(getvariable(''parts''), union_by_name := true, hive_partitioning := false)',
        'SELECT 0 AS socket, 0 AS core WHERE false'
    ))
    UNION
    SELECT unnest($recorded::INTEGER[][])
)
SELECT recorded, [
    [core FOR core IN range($cores) IF NOT ($omits_silent OR list_contains(recorded, [socket, core]::INTEGER[]))]
    FOR socket IN range(last_socket + 1)
] AS unrecorded
FROM (SELECT list(position ORDER BY position) AS recorded, max(position[1]) AS last_socket FROM positions);
