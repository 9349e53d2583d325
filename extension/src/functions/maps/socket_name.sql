-- Names a socket for error messages. Counts that belong to no socket would pool into a false one.
CASE
    WHEN node IS NULL OR socket IS NULL
        THEN error(caller || ': columns node and socket must not be NULL; fix or filter out those rows')
    ELSE concat('node ', node, ', socket ', socket)
END
