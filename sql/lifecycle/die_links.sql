-- One row per stay whose die may have come from another socket: the same map left there at about the time it arrived.
-- `donor` is the stay that the die came from, or NULL if each candidate fits another arrival better.
-- Moves within a node are preferred to those between nodes (`far`), and then the nearest in time.
-- Reads: stays
CREATE OR REPLACE TABLE work.die_links AS
WITH RECURSIVE candidates AS (
    SELECT arriving.stay, leaving.stay AS donor, arriving.node <> leaving.node AS far,
        abs(arriving.first_day - leaving.next_first_day) AS days_apart,
        row_number() OVER (ORDER BY far, days_apart, arriving.stay, leaving.stay) AS rank
    FROM stays AS arriving
    JOIN (FROM stays WHERE isfinite(next_first_day)) AS leaving USING (pattern)
    WHERE arriving.day_before IS NOT NULL
        -- No die has a clean day in two sockets at once.
        AND leaving.last_day < arriving.first_day
        AND (days_apart <= $trace_days OR NOT far AND arriving.day_before < leaving.next_first_day)
),
-- Greedy matching. Each round settles the pairs that are the first choice of both their stays,
-- and drops the other pairs that hold one of those stays.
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
links AS (
    FROM candidates SEMI JOIN (FROM rounds WHERE settled) USING (rank)
),
-- A link is ambiguous if another matching would need no more moves between nodes. Each rejected pair is tried in
-- place of the link that beat it. If it would break two links, the two stays that it frees must pair up (`crossed`).
rivals AS (
    SELECT unnest([rival.stay, of_donor.stay]) AS doubted
    FROM (FROM candidates ANTI JOIN links USING (rank)) AS rival
    LEFT JOIN links AS of_stay ON of_stay.stay = rival.stay
    LEFT JOIN links AS of_donor ON of_donor.donor = rival.donor
    LEFT JOIN candidates AS crossed ON crossed.stay = of_donor.stay AND crossed.donor = of_stay.donor
    WHERE CASE
        WHEN of_stay.stay IS NULL OR of_donor.stay IS NULL THEN rival.far <= coalesce(of_stay.far, of_donor.far)
        ELSE rival.far::INTEGER + crossed.far::INTEGER <= of_stay.far::INTEGER + of_donor.far::INTEGER
    END
)
SELECT stay, donor, EXISTS (FROM rivals WHERE doubted = stay) AS ambiguous
FROM (SELECT DISTINCT stay FROM candidates) LEFT JOIN links USING (stay);
