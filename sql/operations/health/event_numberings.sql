-- One row per detection and socket of its node: the numbering in force then, or NULL if that is unknown.
-- A period is pinned at the noons of its first and last day. Where the periods on the two sides of an event differ,
-- the change came with a boot, so the event's side of the boots decides.
-- Reads: detections, node_days, numberings, recorded_days
CREATE OR REPLACE TABLE work.event_numberings AS
WITH periods AS (
    SELECT
        node, socket, valid_from, valid_to,
        {die_id: die_id, cores: cores, caveat: caveat, die_cores: die_cores, die_caveat: die_caveat} AS numbering,
        numbering IS NOT DISTINCT FROM last(numbering) OVER (
            PARTITION BY node, socket ORDER BY valid_from ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING
        ) AS is_latest
    FROM numberings SEMI JOIN detections USING (node)
),
noons AS (
    SELECT node, socket, unnest([valid_from, valid_to]) + INTERVAL 12 HOUR AS noon, struct_insert(numbering, is_latest := is_latest) AS numbering
    FROM periods
),
boots AS (
    SELECT DISTINCT node, to_timestamp(unnest([boot_min, boot_max]))::TIMESTAMP AS boot
    FROM node_days SEMI JOIN detections USING (node)
    WHERE isfinite(boot_max)
),
sides AS (
    SELECT asked.*, earlier.noon AS earlier_noon, earlier.numbering AS before, later.noon AS later_noon, later.numbering AS after
    FROM (SELECT event, node, timestamp, sockets.socket FROM detections, range($sockets) AS sockets(socket)) AS asked
    ASOF LEFT JOIN noons AS earlier ON earlier.node = asked.node AND earlier.socket = asked.socket AND timestamp >= earlier.noon
    ASOF LEFT JOIN noons AS later ON later.node = asked.node AND later.socket = asked.socket AND timestamp < later.noon
),
bounded AS (
    SELECT sides.*, min(boot) AS first_boot, max(boot) AS last_boot
    FROM sides
    LEFT JOIN boots ON boots.node = sides.node AND boot BETWEEN earlier_noon AND later_noon
    GROUP BY ALL
)
SELECT
    event, socket,
    CASE
        WHEN after IS NULL THEN if(timestamp::DATE - earlier_noon::DATE <= $map_reach_days, before, NULL)
        WHEN before IS NULL THEN if(later_noon::DATE - timestamp::DATE <= $map_reach_days, after, NULL)
        WHEN (before.die_id, before.cores) = (after.die_id, after.cores) OR timestamp < first_boot THEN before
        WHEN timestamp >= last_boot OR timestamp::DATE = later_noon::DATE THEN after
        WHEN timestamp::DATE = earlier_noon::DATE THEN before
    END AS numbering,
    numbering IS NULL AND before IS NOT NULL AND after IS NOT NULL AS is_changing,
    -- Whether the event's CPU numbers still hold. Without a map to show that, they do only while they are recent.
    coalesce((numbering).is_latest, after IS NULL AND (SELECT max(day) FROM recorded_days) - timestamp::DATE <= $map_reach_days) AS is_current
FROM bounded;
