WITH _harvest_transition_days AS MATERIALIZED (
    SELECT node, socket, day, pattern, clean, reason
    FROM _harvest_socket_days(
        'harvest_transitions', source, threshold, cores, active, slice_cores, samples_per_day, unobserved
    )
),
_harvest_steps AS MATERIALIZED (FROM _harvest_clean_steps('_harvest_transition_days'))
FROM _harvest_classify_steps('_harvest_steps', slice_cores)
UNION ALL BY NAME
-- Gives no row. Without it, a record of which no day can be used would read as one in which nothing changed.
SELECT NULL AS class
FROM _harvest_transition_days
HAVING CASE WHEN NOT bool_or(clean) THEN error(format(
    'harvest_transitions: none of the {} socket-days of ''{}'' is clean (most are ''{}''), so no change could be seen; '
        || 'the status of disable_map, with the same arguments, says what to set',
    count(*), source::VARCHAR, mode(reason ORDER BY reason)
)) END
ORDER BY node, day_after, socket
