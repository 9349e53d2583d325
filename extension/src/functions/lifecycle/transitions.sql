WITH _harvest_transition_days AS (
    SELECT node, socket, day, pattern, clean
    FROM _harvest_socket_days(
        'harvest_transitions', source, threshold, cores, active, slice_cores, samples_per_day, unobserved
    )
),
_harvest_steps AS MATERIALIZED (FROM _harvest_clean_steps('_harvest_transition_days'))
FROM _harvest_classify_steps('_harvest_steps', slice_cores)
ORDER BY node, day_after, socket
