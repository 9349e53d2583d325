-- One row a socket. Without `by_day`, all its counts fall on one day.
SELECT
    node,
    socket,
    _harvest_history(
        TRY_CAST(core AS DOUBLE),
        CASE WHEN by_day THEN _harvest_utc_micros(day) ELSE 0 END,
        TRY_CAST(n AS DOUBLE),
        -- Without the slack, 0.95 × 4320 could fall just short of 4104 and let it pass.
        threshold::DOUBLE * samples_per_day::DOUBLE + 1e-9,
        complete::BOOLEAN IS NOT false,
        unobserved::INTEGER[]
    ) AS history
FROM _harvest_counts(source)
WHERE NOT is_listing
GROUP BY node, socket
