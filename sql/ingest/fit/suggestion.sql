-- One row per parameter: what the data suggest, and whether the present value fits them.
-- Reads: seen_shape
CREATE OR REPLACE TEMP MACRO is_auto(setting) AS lower(setting::VARCHAR) = 'auto';

CREATE OR REPLACE TABLE work.suggestion AS
WITH lines AS (
    SELECT unnest([
        {'name': 'sockets', 'value': sockets::VARCHAR, 'fits': sockets <= $sockets, 'why': 'the highest socket seen, plus one'},
        {
            'name': 'cores',
            -- A small fleet may happen to use none of the last positions.
            'value': CASE WHEN cores BETWEEN 0.75 * $cores AND $cores AND NOT is_gapless THEN $cores ELSE cores END::VARCHAR,
            'fits': cores <= $cores AND (cores >= 0.75 * $cores OR is_gapless OR NOT is_auto($active)),
            'why': format('positions on a die: at least {}', cores)
        },
        {
            'name': 'active', 'value': if(cores_vary, '''auto''', active::VARCHAR),
            'fits': is_auto($active) OR active::VARCHAR IN regexp_extract_all($active::VARCHAR, '\d+'),
            'why': 'cores that report on most days' || CASE WHEN is_gapless THEN '; no socket has a gap, so there may be no map to find' ELSE '' END
        },
        {
            'name': 'slice_cores', 'value': slice_cores::VARCHAR,
            'fits': slice_cores % $slice_cores = 0 OR NOT splits_slices,
            'why': CASE slice_cores WHEN 1 THEN 'cores are silent singly' ELSE format('cores are silent in aligned groups of {}', slice_cores) END
        },
        {
            'name': 'samples_per_day', 'value': if(samples_vary, '''auto''', samples_per_day::VARCHAR),
            'fits': is_auto($samples_per_day)
                OR samples_per_day > $threshold * slots_per_day() AND samples_per_day <= slots_per_day(),
            'why': format('one every {:g} s', 86400 / samples_per_day)
        }
    ], recursive := true)
    FROM seen_shape
)
SELECT name, fits, format('{:<38} -- {}', format('SET VARIABLE {} = {};', name, value), why) AS statement,
    list_position(['sockets', 'cores', 'active', 'slice_cores', 'samples_per_day', 'steady_from'], name) AS place
FROM (
    FROM lines
    UNION ALL
    SELECT 'steady_from', 'NULL::DATE', true, 'or the first day after commissioning' FROM seen_shape
);
