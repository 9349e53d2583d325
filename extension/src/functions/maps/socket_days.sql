-- harvest_socket_days without n_full, and with errors that name `caller`.
WITH _harvest_checked AS MATERIALIZED (
    SELECT options
    FROM _harvest_map_options(caller, 'modal', threshold, cores, active, slice_cores, samples_per_day, unobserved),
        _harvest_columns(source)
    WHERE _harvest_require(
        caller, source::VARCHAR, names, ['node', 'socket', 'core', 'day', 'n'], 'give it the columns of harvest_presence'
    )
),
_harvest_days AS (
    SELECT node, socket, unnest(_harvest_judged_days(judged)) AS d
    FROM _harvest_judged(caller, source, '_harvest_checked', true, true)
    UNION ALL
    -- Gives no row, but has the columns checked when the source has none either.
    SELECT NULL, NULL, NULL FROM _harvest_checked WHERE options IS NULL
)
SELECT
    node, socket, d.day, d.n_cores, d.min_n, d.max_n, d.pattern,
    _harvest_active_cores(d.pattern) AS cores,
    CASE WHEN d.reason IS NULL THEN _harvest_disabled_slices(d.pattern, slice_cores::INTEGER) END AS disabled_slices,
    d.reason IS NULL AS clean,
    d.reason,
    d.complete, d.expected_cores, d.expected_n, d.missing_cores
FROM _harvest_days
