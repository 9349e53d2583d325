-- One row per socket and packed piece of its result.
SELECT key.node, key.socket, unnest(pieces) AS piece
FROM (
    SELECT unnest([entry.key FOR entry IN sockets]) AS key,
        unnest(_harvest_judge(options, [entry.socket FOR entry IN sockets])) AS pieces
    FROM
        -- If an argument comes from a column, DuckDB's refusal names the first table function, so that is one of its own.
        query(CASE WHEN row(source, {rule}, threshold, cores, active, slice_cores, samples_per_day, unobserved) IS NOT NULL THEN 'SELECT 1' END),
        _harvest_map_options({caller}, source, {rule}, threshold, cores, active, slice_cores, samples_per_day, unobserved),
        (
            SELECT list({
                'key': {'node': node, 'socket': socket},
                'socket': {'node': node::VARCHAR, 'socket': socket::VARCHAR, 'evidence': evidence}
            }) AS sockets
            FROM query(_harvest_fold(
                {caller}, _harvest_names(source), {rule}::VARCHAR, TRY_CAST(cores AS INTEGER), unobserved::INTEGER[], NULL
            ))
        )
)
