-- One row per check of detector 3, which tells a faulty collector from a lost core by a second source:
-- the OS's count of CPUs, the socket's power sensor, or the scheduler's configuration.
-- Reads: configured_cpus, irregular_days, os_counts, os_days, os_departures, power_days, racks, stays, unusual_nodes,
--   usual_shape
CREATE OR REPLACE TABLE work.collector_checks AS
WITH shortages AS (
    SELECT count(*) AS days,
        count(*) FILTER (n_cores % $slice_cores <> 0) AS odd,
        count(*) FILTER (os_cpus >= expected_cpus) AS dropouts,
        count(*) FILTER (os_cpus < expected_cpus) AS losses,
        count(*) FILTER (power_reported) AS with_power,
        count(*) FILTER (NOT power_reported) AS without_power
    FROM irregular_days
    WHERE n_cores < expected_cores
),
departures AS (
    SELECT count(*) AS departures, count(*) FILTER (matched) AS agreed FROM os_departures
),
-- If the OS usually shows another number of CPUs than the dies imply, no comparison with it means anything.
usual_os AS (
    SELECT first(
        CASE WHEN cpus <> expected_cpus THEN format('the OS usually shows {} CPUs, not {}', cpus, expected_cpus) END
        ORDER BY days DESC, cpus DESC, expected_cpus
    ) AS misfit
    FROM (SELECT cpus, expected_cpus, count(*) AS days FROM os_counts SEMI JOIN racks USING (node) GROUP BY ALL)
),
-- For each input, why the checks that need it cannot be made. NULL if they can.
lacking AS (
    SELECT
        if(EXISTS (FROM stays), NULL, 'there are no maps') AS maps,
        if(EXISTS (FROM os_days SEMI JOIN racks USING (node)), NULL, 'os_all/ lacks these nodes') AS os,
        if(EXISTS (FROM power_days SEMI JOIN racks USING (node)), NULL, 'power_all/ lacks these nodes') AS power
),
-- `surplus` is the CPUs that nodes with larger or smaller dies now add to the fleet's total.
fleet AS (
    SELECT cpus AS node_cpus, (SELECT count(*) FROM racks) AS nodes,
        (SELECT coalesce(sum(expected_cpus - cpus), 0) FROM unusual_nodes WHERE NOT isfinite(until)) AS surplus
    FROM usual_shape
),
scheduler AS (
    SELECT count(*) AS days, mode(cpus ORDER BY cpus) AS usual,
        -- A count that included the disabled cores could also be a multiple of a node's CPUs, so the total must fit too.
        count(*) FILTER (
            cpus % node_cpus <> 0 AND NOT EXISTS (FROM unusual_nodes)
                OR abs(cpus - nodes * node_cpus - surplus) > $configured_slack * nodes * node_cpus
        ) AS misfits
    FROM configured_cpus, fleet
    WHERE cpus IS NOT NULL
)
SELECT 3 AS detector, 'collector_faults' AS name,
    CASE
        WHEN coalesce(maps, os) IS NOT NULL THEN 'not checked'
        WHEN misfit IS NOT NULL OR dropouts > 0 OR agreed < departures THEN 'flagged'
        WHEN losses < days THEN 'undecidable'
        ELSE 'pass'
    END AS verdict,
    coalesce(maps, os, misfit, format(
        '{} socket-day(s) lack cores, {} with an odd count: the OS lacks CPUs on {}, has them all on {} '
            || 'and has no record of {}; sensors match {} of {} OS departure(s)',
        days, odd, losses, dropouts, days - losses - dropouts, agreed, departures
    )) AS evidence,
    CASE verdict
        WHEN 'not checked' THEN 'Silent sensors were not compared with the OS''s count of CPUs.'
        WHEN 'flagged' THEN if(
            misfit IS NULL,
            'The sensors and the OS disagree at times, so not every silence is a lost core; incidents tells them apart.',
            'The OS''s CPUs do not fit the active cores; check sockets, active and threads_per_core before trusting incidents.'
        )
        WHEN 'undecidable' THEN 'Some cores fell silent on days for which the OS has no record.'
        ELSE 'The sensors and the OS agree on every lost core.'
    END AS sentence
FROM shortages, departures, usual_os, lacking
UNION ALL
SELECT 3, 'other_sensors',
    CASE
        WHEN coalesce(maps, power) IS NOT NULL THEN 'not checked'
        WHEN without_power > 0 THEN 'flagged'
        WHEN with_power < days THEN 'undecidable'
        ELSE 'pass'
    END AS verdict,
    coalesce(maps, power, format(
        '{} socket-day(s) lack cores: the socket''s power is fully sampled on {}, interrupted on {} and unrecorded on {}',
        days, with_power, without_power, days - with_power - without_power
    )),
    CASE verdict
        WHEN 'not checked' THEN 'Silent sensors were not compared with the same socket''s power sensor.'
        WHEN 'flagged'
            THEN 'Some cores fell silent while the whole socket''s collection was interrupted; those days alone prove no loss.'
        WHEN 'undecidable' THEN 'Some cores fell silent on days for which their socket has no power record.'
        ELSE 'Whenever a core was silent, its socket''s power sensor kept reporting.'
    END
FROM shortages, lacking
UNION ALL
SELECT 3, 'configured_cpus',
    CASE WHEN days = 0 THEN 'not checked' WHEN misfits > 0 THEN 'flagged' ELSE 'pass' END AS verdict,
    coalesce(
        format(
            'usually {} CPUs, or {:g} nodes of {}, against {} nodes with sensors; {} of {} day(s) do not fit',
            usual, usual / node_cpus, node_cpus, nodes, misfits, days
        ),
        'configured_cpus/ has no rows'
    ),
    CASE verdict
        WHEN 'not checked' THEN 'The scheduler''s configured CPUs were not compared with the active cores.'
        WHEN 'flagged' THEN 'The scheduler''s CPUs do not add up to these nodes; check active, sockets and threads_per_core.'
        ELSE 'The scheduler counts exactly the active cores, so the silent ones are not in use.'
    END
FROM scheduler, fleet;
