-- One row: the shape that most socket-days have.
-- Reads: seen_patterns
CREATE OR REPLACE TABLE work.seen_shape AS
WITH silences AS (
    -- The positions that are recorded and do not report, up to the end of the last slice that does or of any die.
    SELECT *, [
        core FOR core IN range(least((reporting[-1] // $slice_cores + 1) * $slice_cores, 256))
        IF NOT list_contains(reporting, core) AND NOT list_contains(unrecorded, core)
    ] AS silent
    FROM seen_patterns
),
by_slice_size AS (
    SELECT size, days, reporting, unrecorded, size * len(list_distinct([core // size FOR core IN reporting])) AS spanned,
        -- An unrecorded position may be the missing partner.
        spanned = len(reporting) + len([
            core FOR core IN unrecorded
            IF NOT list_contains(reporting, core) AND list_contains([other // size FOR other IN reporting], core // size)
        ]) AS is_whole
    FROM seen_patterns, (VALUES (1), (2), (4)) AS sizes(size)
),
pairing AS (
    -- A few dies have whole groups of four by chance.
    SELECT size AS slice_cores FROM by_slice_size GROUP BY size
    HAVING sum(days) FILTER (is_whole) >= 0.9 * sum(days) AND (size < 4 OR count(DISTINCT reporting) >= 8)
    ORDER BY size DESC LIMIT 1
),
core_counts AS (
    SELECT spanned, sum(days) AS days, max(len(unrecorded)) AS hidden FROM by_slice_size JOIN pairing ON size = slice_cores GROUP BY spanned
),
-- Dropouts split a slice or two. Dies that are sold by the core split more.
splitting AS (
    SELECT sum(days) FILTER (len([
        core FOR core IN silent IF list_contains([other // $slice_cores FOR other IN reporting], core // $slice_cores)
    ]) >= 3) > sum(days) / 2 AS splits_slices
    FROM silences
),
usual_count AS (FROM core_counts ORDER BY days DESC, spanned DESC LIMIT 1),
active AS (
    -- Most dies may have an active core on an unrecorded position, and then show one too few.
    SELECT max(core_counts.spanned) AS active FROM core_counts, usual_count
    WHERE core_counts.spanned <= usual_count.spanned + usual_count.hidden AND core_counts.days >= 0.02 * usual_count.days
),
cadence AS (SELECT samples FROM seen_patterns GROUP BY samples ORDER BY sum(days) DESC, samples DESC LIMIT 1),
-- A number suits a fleet only if nearly all of its days have it.
variety AS (
    SELECT
        (SELECT sum(days) FILTER (spanned NOT BETWEEN active - hidden AND active) > 0.01 * sum(days) FROM core_counts, active)
            AS cores_vary,
        (SELECT sum(days) FILTER (abs(seen.samples / cadence.samples - 1) > 0.1) > 0.01 * sum(days) FROM seen_patterns AS seen, cadence)
            AS samples_vary
),
extent AS (
    SELECT max(socket) + 1 AS sockets, max(reporting[-1]) + 1 AS positions,
        -- A collector that renumbers the cores may count from 0 or from 1.
        bool_and([core FOR core IN silent IF core BETWEEN 1 AND reporting[-1]] = []) AS is_gapless
    FROM silences
)
SELECT sockets, (ceil(positions / slice_cores) * slice_cores)::INTEGER AS cores, active, slice_cores, is_gapless,
    coalesce(getvariable('measured_samples_per_day'), samples)::INTEGER AS samples_per_day,
    splits_slices IS true AS splits_slices, cores_vary IS true AS cores_vary, samples_vary IS true AS samples_vary
FROM extent, pairing, active, cadence, splitting, variety;
