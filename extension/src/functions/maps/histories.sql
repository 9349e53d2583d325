-- One row a socket. Without `by_day`, all its counts fall on one day.
SELECT
    node,
    socket,
    _harvest_history(
        _harvest_whole_number(core),
        CASE WHEN by_day THEN _harvest_utc_micros(day) ELSE 0 END,
        _harvest_whole_number(n),
        complete::BOOLEAN IS NOT false,
        unobserved::INTEGER[]
    ) AS history
FROM _harvest_counts(source)
WHERE NOT is_listing
GROUP BY node, socket
