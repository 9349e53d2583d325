-- One row per socket and packed piece of its result.
SELECT key.node, key.socket, unnest(pieces) AS piece
FROM (
    SELECT unnest([entry.key FOR entry IN sockets]) AS key,
        unnest(_harvest_judge(options, [entry.socket FOR entry IN sockets])) AS pieces
    FROM
        ({options}),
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
