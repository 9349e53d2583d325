-- One row a parameter: what the data suggest, and whether the present value fits them.
CREATE OR REPLACE TEMP TABLE suggestion AS
WITH lines AS (
    SELECT unnest([
        {'name': 'sockets', 'value': sockets, 'fits': sockets <= $sockets, 'why': 'the highest socket seen, plus one'},
        {
            'name': 'cores',
            -- A small fleet may happen to use none of the last positions.
            'value': CASE WHEN cores BETWEEN 0.75 * $cores AND $cores AND NOT is_gapless THEN $cores ELSE cores END,
            'fits': cores <= $cores,
            'why': format('positions on a die: at least {}', cores)
        },
        {
            'name': 'active', 'value': active, 'fits': active = $active,
            'why': 'cores that report on most days' || CASE WHEN is_gapless THEN '; no socket has a gap, so there may be no map to find' ELSE '' END
        },
        {
            'name': 'slice_cores', 'value': slice_cores, 'fits': slice_cores % $slice_cores = 0,
            'why': CASE slice_cores WHEN 1 THEN 'cores are silent singly' ELSE format('cores are silent in aligned groups of {}', slice_cores) END
        },
        {
            'name': 'samples_per_day', 'value': samples_per_day,
            'fits': samples_per_day > $threshold * $samples_per_day AND samples_per_day <= $samples_per_day,
            'why': format('one every {:g} s', 86400 / samples_per_day)
        }
    ], recursive := true)
    FROM seen_shape
)
SELECT name, fits, format('{:<38} -- {}', format('SET VARIABLE {} = {};', name, value), why) AS statement
FROM (
    FROM lines
    UNION ALL
    SELECT 'steady_from', 'NULL::DATE', true, 'or the first day after commissioning' FROM seen_shape
);
