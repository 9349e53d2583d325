-- One row per active core and day, from the masks, patterns or listings in $data. Each is written as a count that is
-- `stated`, so that later stages take the map at its word. Maps without a day are dated 1970-01-01.
-- `mask_shape` has one row: the parameters that the maps show, and the sockets that state none.
-- $cores and $slice_cores may be 'auto' here.
-- Reads: nothing
CREATE OR REPLACE TEMP TABLE stated_days AS
FROM harvest_socket_days($data, cores := $cores, slice_cores := $slice_cores, unobserved := $unobserved);

CREATE OR REPLACE TEMP TABLE mask_shape AS
SELECT
    coalesce(max(len(pattern)), error('harvest: no socket has a map; `harvest map` on the same files says why')) AS cores,
    -- Slices are single cores if the two lists are the same.
    if(bool_and(disabled_slices = disabled_groups(pattern, 1)) FILTER (clean), 1, 2) AS slice_cores,
    max(coalesce(socket::INTEGER, 0)) + 1 AS sockets,
    (
        SELECT list(concat('node ', node, ' socket ' || socket))
        FROM disable_map($data, cores := $cores, slice_cores := $slice_cores)
        WHERE status_code = 'unknown'
    ) AS unread
FROM stated_days;

COPY (
    SELECT node, coalesce(socket::INTEGER, 0) AS socket, core, coalesce(day, DATE '1970-01-01') AS day,
        -- Unequal counts mark a day on which the socket showed several maps.
        if(core = cores[1], max_n, 1) AS n, unobserved, stated
    FROM stated_days, unnest(cores) AS active(core)
    ORDER BY node, socket, core, day
) TO ($tables || '/daily/daily.parquet');
