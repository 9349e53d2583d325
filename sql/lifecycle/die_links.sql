-- One row a stay whose map left another socket at about the same time. `donor` is the stay that it continues,
-- or NULL if every such stay went to a better claim.
CREATE OR REPLACE TEMP TABLE die_links AS
WITH RECURSIVE candidates AS (
    SELECT arriving.stay, leaving.stay AS donor, arriving.node <> leaving.node AS far,
        row_number() OVER (ORDER BY far, abs(arriving.first_day - leaving.next_first_day), arriving.stay, leaving.stay) AS rank
    FROM stays AS arriving
    JOIN (FROM stays WHERE isfinite(next_first_day)) AS leaving USING (pattern)
    WHERE arriving.day_before IS NOT NULL
        AND (arriving.node <> leaving.node OR arriving.socket <> leaving.socket)
        -- No die has a clean day in two sockets at once.
        AND leaving.last_day < arriving.first_day
        AND (abs(arriving.first_day - leaving.next_first_day) <= $trace_days
            OR arriving.node = leaving.node AND arriving.day_before < leaving.next_first_day)
),
-- Each round settles the pairs that are best for both sides, and the next keeps what they left free.
rounds AS (
    SELECT stay, donor, rank, false AS settled FROM candidates
    UNION ALL
    SELECT stay, donor, rank,
        rank = least(min(rank) OVER (PARTITION BY stay), min(rank) OVER (PARTITION BY donor))
    FROM (
        FROM rounds
        QUALIFY NOT (bool_or(settled) OVER (PARTITION BY stay) OR bool_or(settled) OVER (PARTITION BY donor))
    )
),
-- A claim from the same node beats any from elsewhere, so only rivals that are as near cast doubt.
rivalries AS (
    SELECT stay, donor,
        count(*) OVER (PARTITION BY stay ORDER BY far) > 1 OR count(*) OVER (PARTITION BY donor ORDER BY far) > 1 AS contested,
        rank IN (SELECT rank FROM rounds WHERE settled) AS settled
    FROM candidates
)
SELECT stay, min(donor) FILTER (settled) AS donor, coalesce(bool_or(contested) FILTER (settled), true) AS ambiguous
FROM rivalries
GROUP BY stay;
