-- One row per period in which a socket that has reported before gives no sample, while the rest of the fleet does.
-- Reads: clean_runs, racks, socket_days
CREATE OR REPLACE TABLE work.silences AS
WITH first_days AS (
    SELECT node, socket, min(day) AS since FROM socket_days GROUP BY node, socket
),
-- The days on which the fleet reports. One node's wrong clock, or a few samples just past midnight, do not count.
fleet_days AS (
    SELECT day, row_number() OVER (ORDER BY day) AS place
    FROM socket_days
    WHERE clean OR max_n > 2
    GROUP BY day
    HAVING count(*) >= $reporting_share * (SELECT count(*) FROM first_days)
),
-- `spell` is constant while a socket is silent on consecutive days of the fleet.
silent_days AS (
    SELECT node, socket, day, place - row_number() OVER (PARTITION BY node, socket ORDER BY day) AS spell,
        count(*) OVER (PARTITION BY node, day) = sockets AS is_whole_node
    FROM (SELECT *, count(*) OVER (PARTITION BY node) AS sockets FROM first_days)
    JOIN fleet_days ON day > since
    ANTI JOIN socket_days USING (node, socket, day)
),
spells AS (
    SELECT node, socket, if(bool_and(is_whole_node), 'silent node', 'silent socket') AS kind,
        min(day) AS first_day, max(day) AS last_day, count(*) AS days
    FROM silent_days
    GROUP BY node, socket, spell
)
SELECT spells.node, spells.socket, spells.first_day, spells.last_day, days, runs.first_day AS next_clean_day,
    count(DISTINCT spells.node) OVER (PARTITION BY spells.first_day) - 1 AS other_nodes,
    if(other_nodes + 1 >= greatest($outage_nodes, $outage_share * (SELECT count(*) FROM racks)), 'collector outage', kind) AS kind
FROM spells
ASOF LEFT JOIN clean_runs AS runs
    ON runs.node = spells.node AND runs.socket = spells.socket AND runs.first_day > spells.last_day;
