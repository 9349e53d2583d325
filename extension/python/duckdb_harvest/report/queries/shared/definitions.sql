-- What several queries need.

-- '1 day(s)' becomes '1 day', and '2 day(s)' becomes '2 days'.
CREATE OR REPLACE TEMP MACRO inflected(text) AS replace(regexp_replace(text, '\b(1 (other )?[\w-]+)\(s\)', '\1', 'g'), '(s)', 's');

CREATE OR REPLACE TEMP MACRO named(noun, numbers) AS noun || if(len(numbers) = 1, ' ', 's ') || array_to_string(numbers, ', ');

-- Whether masks or listings gave the maps outright. Those without a day are dated 1970-01-01.
CREATE OR REPLACE TEMP MACRO is_stated() AS EXISTS (FROM provenance WHERE name = 'stated' AND value = 'true');
CREATE OR REPLACE TEMP MACRO is_dated(day) AS day <> DATE '1970-01-01';

-- One row per incident. A change of map goes by its class. Format 1 began with core losses that no OS count confirms.
CREATE OR REPLACE TEMP VIEW classed_incidents AS
SELECT * REPLACE (
    CASE
        WHEN kind = 'map change' THEN class
        WHEN kind = 'core loss' AND os_cpus IS NULL THEN 'suspected core loss'
        ELSE kind
    END AS kind
), if(incidents.kind = 'map change', last_day, first_day) AS day
FROM incidents;

-- One row per stay of a die in a socket. In `drawn`, its pattern has an x for each core that was lost at the stay's end.
CREATE OR REPLACE TEMP VIEW drawn_stays AS
WITH ordered AS (
    SELECT *, lead(first_clean_day) OVER (PARTITION BY node, socket ORDER BY first_clean_day) AS next_die_day FROM dies
),
losses AS (
    SELECT node, socket, die_before AS die_id, next_clean_day AS next_die_day, cores, kind = 'core loss' AS confirmed
    FROM classed_incidents
    WHERE kind LIKE '%core loss' AND outcome IN ('replaced', 'relabelled')
    UNION ALL
    SELECT node, socket, die_id, NULL, cores, reason = 'degraded now' FROM watchlist WHERE reason <> 'repeat offender'
)
SELECT ordered.*, ordered.next_die_day IS NULL AS is_latest, cores AS lost_cores, confirmed,
    array_to_string([if(list_contains(cores, core), 'x', pattern[core + 1]) FOR core IN range(len(pattern))], '') AS drawn
FROM ordered
LEFT JOIN losses
    ON (losses.node, losses.socket, losses.die_id) = (ordered.node, ordered.socket, ordered.die_id)
        AND losses.next_die_day IS NOT DISTINCT FROM ordered.next_die_day;

-- One row per socket without a map, with the reason in plain words.
CREATE OR REPLACE TEMP VIEW unmapped_sockets AS
SELECT node, socket,
    CASE
        WHEN status LIKE 'undecidable channel%' THEN 'no socket shows a gap, so the cores may be renumbered'
        WHEN status_code = 'renumbered' OR status LIKE 'closed channel%' THEN 'the monitoring renumbers the cores, which hides the disabled ones'
        WHEN status_code = 'missing_metric' THEN 'some sensors may be missing from the data'
        WHEN status_code = 'unexpected_count' THEN 'the number of cores that report fits no processor of the fleet'
        WHEN status_code = 'ambiguous' THEN 'the readings fit more than one die'
        WHEN status LIKE 'no clean day%' THEN 'no day has full readings from the expected number of cores'
        ELSE split_part(status, ':', 1)
    END AS reason,
    CASE
        WHEN reason LIKE '%renumber%' THEN 'compact_renumbering' WHEN status_code = 'missing_metric' THEN 'partial_ingestion'
    END AS check_name
FROM (FROM maps UNION ALL BY NAME SELECT NULL::VARCHAR AS status_code WHERE false)
WHERE pattern IS NULL;

-- One row per figure of the two null results that has confidence limits.
CREATE OR REPLACE TEMP VIEW estimates AS
SELECT point.figure, point.value, low.value AS low, high.value AS high
FROM null_figures AS point
JOIN null_figures AS low ON low.figure = point.figure || '_low'
JOIN null_figures AS high ON high.figure = point.figure || '_high';

-- One row. Format 1 began without day_usage, and `harvest watch` computes no figures.
CREATE OR REPLACE TEMP VIEW day_totals AS
SELECT
    coalesce(sum(socket_days), (SELECT value FROM lifecycle_figures WHERE figure = 'socket_days'))::BIGINT AS total,
    coalesce(
        sum(socket_days) FILTER (verdict = 'clean'), (SELECT value FROM lifecycle_figures WHERE figure = 'socket_days_clean')
    ) AS clean
FROM day_usage;
