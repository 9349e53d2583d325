-- One row per socket: the die that it held on most days with all its cores, and the map recovered.
-- Reads: curveball_tests, lots, maps, os_departures, planted_days, planted_faults, thermal_classes, transitions
CREATE OR REPLACE TEMP VIEW compared_maps AS
WITH tenures AS (
    SELECT node, socket, disabled_slices, count(*) AS days, min(day) AS since
    FROM planted_days
    WHERE lost_core IS NULL
    GROUP BY ALL
),
longest AS (SELECT node, socket, arg_min(disabled_slices, (-days, since)) AS planted FROM tenures GROUP BY ALL)
SELECT node, socket, planted, maps.disabled_slices AS recovered
FROM longest LEFT JOIN results.maps USING (node, socket)
ORDER BY node, socket;

-- One row per planted fact.
CREATE OR REPLACE TEMP VIEW comparisons AS
WITH found_faults AS (
    SELECT DISTINCT if(class = 'RELABEL', 'socket-tag swap', 'replaced processor') AS fault, node, day_after AS day
    FROM results.transitions
    UNION ALL
    SELECT 'lost core', node, first_day FROM results.os_departures WHERE matched
),
faults AS (
    SELECT
        fault,
        (SELECT string_agg(format('node {} on {}', node, day)) FROM planted_faults WHERE fault = kinds.fault) AS planted,
        (SELECT string_agg(format('node {} on {}', node, day)) FROM found_faults WHERE fault = kinds.fault) AS found
    FROM planted_faults AS kinds
),
coupling AS (
    SELECT list(r ORDER BY list_position(['within-slice', 'same-quad', 'cross-quad'], class)) AS r
    FROM results.thermal_classes
    WHERE class <> 'cross-slice'
),
facts(place, fact, planted, found, agrees) AS (
    SELECT 1, 'maps', count(*) || ' sockets', count_if(planted = recovered) || ' equal',
        bool_and(planted IS NOT DISTINCT FROM recovered)
    FROM compared_maps
    UNION ALL
    SELECT 2, 'second lot', 'from rack ' || $demo_boundary, 'from rack ' || min(rack), min(rack) = $demo_boundary
    FROM results.lots
    WHERE lot <> 'A'
    UNION ALL
    SELECT 3, 'defects', 'cluster in quads', format('mean gap z {:.1f}, p {:.4f}', z, p_value), p_value < 0.01
    FROM results.curveball_tests
    WHERE statistic = 'mean_gap' AND null_model = 'within lots'
    UNION ALL
    SELECT 4, 'thermal coupling', 'slice > quad > rest', format('r {:.2f}, {:.2f}, {:.2f}', r[1], r[2], r[3]),
        r[1] > r[2] AND r[2] > r[3]
    FROM coupling
    UNION ALL
    SELECT 5, fault, planted, found, planted = found FROM faults
)
SELECT fact, planted, found, coalesce(agrees, false) AS agrees FROM facts ORDER BY place, fact;
