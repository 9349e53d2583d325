WITH _harvest_checked AS MATERIALIZED (
    SELECT options
    FROM _harvest_map_options('disable_map', rule, threshold, cores, active, slice_cores, samples_per_day, unobserved),
        _harvest_columns(source)
    WHERE _harvest_require(
        'disable_map', source::VARCHAR, names,
        ['node', 'socket', 'core'] || CASE
            WHEN list_has_all(names, ['state', 'numbering']) THEN []
            WHEN lower(rule::VARCHAR) = 'any' THEN ['n']
            ELSE ['day', 'n']
        END,
        'give it the columns of harvest_presence or harvest_sensors; rule := ''any'' needs no day'
    )
),
_harvest_maps AS (
    SELECT node, socket, _harvest_map_of_verdict(judged, slice_cores::INTEGER) AS map
    FROM _harvest_judged('disable_map', source, '_harvest_checked', lower(rule::VARCHAR) <> 'any', false)
    UNION ALL
    SELECT node, socket, _harvest_map_of_listing(options, concat('node ', node, ', socket ', socket), sensors)
    FROM _harvest_checked, (
        SELECT node, socket, list({'core': core::INTEGER, 'state': state::VARCHAR, 'numbering': numbering::VARCHAR}) AS sensors,
            first({'state': state, 'numbering': numbering}) AS types
        FROM _harvest_counts(source)
        WHERE is_listing
        GROUP BY node, socket
    )
    -- is_listing again, where the planner drops the whole branch for it. An empty one holds the progress bar at zero.
    WHERE typeof(types) NOT LIKE '%"NULL"%'
    UNION ALL
    -- Gives no row, but has the columns checked when the source has none either.
    SELECT NULL, NULL, NULL FROM _harvest_checked WHERE options IS NULL
)
SELECT node, socket, unnest(map)
FROM _harvest_maps
ORDER BY node, socket
