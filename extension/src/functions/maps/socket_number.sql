-- The socket as an INTEGER. Counts that belong to no socket would pool into a false one.
CASE
    WHEN node IS NULL OR socket IS NULL
        THEN error(caller || ': columns node and socket must not be NULL; fix or filter out those rows')
    WHEN _harvest_whole_number(socket) BETWEEN 0 AND {last_socket} THEN _harvest_whole_number(socket)
    ELSE error(concat(
        caller, ': column socket must hold whole numbers from 0 to {last_socket}, but node ', node, ' has ''', socket,
        '''; fix or filter out those rows'
    ))
END
