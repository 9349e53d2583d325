-- One row per socket. `checked` names the relation that holds the packed options.
WITH _harvest_fleet AS (
    SELECT list({
        'key': {'node': node, 'socket': socket},
        'counts': {'node': node::VARCHAR, 'socket': _harvest_socket_number(caller, node, socket), 'history': history}
    }) AS sockets
    FROM _harvest_histories(source, by_day)
)
SELECT key.node, key.socket, judged
FROM (
    SELECT unnest([entry.key FOR entry IN sockets]) AS key,
        unnest(_harvest_judge(options, [entry.counts FOR entry IN sockets], wants_days)) AS judged
    FROM query_table(checked), _harvest_fleet
)
