-- One row per reboot rule: the share of map changes with a reboot, less that share among unchanged intervals of the
-- same length. Its limits come from a bootstrap over racks; draw 0 is the data.
-- Reads: gap_bins, reboot_strata
CREATE OR REPLACE TABLE work.reboot_excess AS
WITH bin_sums AS (
    SELECT rule, rack, bin,
        list_transform(
            [sum(changes), sum(rebooted_changes), sum(resolved - changes), sum(reboots - rebooted_changes)],
            lambda n: coalesce(n, 0)::DOUBLE
        ) AS sums
    FROM (SELECT DISTINCT rule, rack FROM reboot_strata) CROSS JOIN gap_bins LEFT JOIN reboot_strata USING (rule, rack, bin)
    GROUP BY rule, rack, bin
),
rack_sums AS (
    SELECT rule, flatten(list(sums ORDER BY bin)) AS sums FROM bin_sums GROUP BY rule, rack
),
samples AS (
    SELECT rule, 0 AS draw, list_reduce(list(sums), lambda a, b: list_transform(a, lambda n, i: n + b[i])) AS totals
    FROM rack_sums
    GROUP BY rule
    UNION ALL
    SELECT rule, generate_subscripts(draws, 1), unnest(draws)
    FROM (
        SELECT rule, harvest_bootstrap(list(sums), draws := $rate_draws, seed := $seed) AS draws
        FROM rack_sums
        GROUP BY rule
    )
),
sample_bins AS (
    SELECT rule, draw, place, totals[place + 1] AS changes,
        totals[place + 2] AS rebooted_changes, totals[place + 3] AS controls, totals[place + 4] AS rebooted_controls
    FROM (SELECT *, unnest(range(0, len(totals), 4)) AS place FROM samples)
),
excesses AS (
    SELECT rule, draw,
        quotient(sum(rebooted_changes - changes * rebooted_controls / controls ORDER BY place), sum(changes)) AS excess
    FROM sample_bins
    WHERE controls > 0
    GROUP BY rule, draw
)
SELECT rule, max(excess) FILTER (draw = 0) AS excess,
    percentile_limits(CASE WHEN draw > 0 THEN excess END, $confidence) AS limits
FROM excesses
GROUP BY rule;
