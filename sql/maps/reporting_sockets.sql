-- One row per socket that ever reports, with what its days say about the numbering of its cores.
-- A day is gapless if the cores that report have consecutive numbers, and whole if it lacks no core.
-- Reads: recorded_days
CREATE OR REPLACE TABLE work.reporting_sockets AS
WITH shown AS (
    SELECT DISTINCT node, socket, pattern, reason, stated FROM recorded_days
),
judged AS (
    -- A collector that renumbers may count from 0 or from 1, so the pattern may start with one silent position.
    -- An unobserved position (?) may hide an active core, and so is no gap. The exception is a source that omits silent
    -- sensors: its patterns have no 0, and two or more ? between active cores count as a gap.
    SELECT *, regexp_full_match(pattern, '0?[1?]+[0?]*')
        AND (contains(pattern, '0') OR len(replace(trim(pattern, '?'), '1', '')) < 2) AS gapless
    FROM shown
)
SELECT node, socket,
    bool_or(reason IS NOT DISTINCT FROM 'renumbered') AS ever_renumbered,
    ever_renumbered OR bool_or(coalesce(reason, 'doubtful') = 'doubtful' AND gapless) AS ever_gapless,
    bool_or(reason IS NULL AND NOT gapless) AS ever_gapped,
    bool_or(reason IS DISTINCT FROM 'too few cores') AS ever_whole,
    bool_or(stated) AS ever_stated
FROM judged
GROUP BY node, socket;
