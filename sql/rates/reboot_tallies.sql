-- One row per reboot rule and group of like intervals. An interval runs from one clean day of a node to the next;
-- `changed` and `unchanged` count the sockets whose map did and did not change over it.
-- Reads: boot_days, clean_runs, gap_bins, racks
CREATE OR REPLACE TABLE work.reboot_tallies AS
WITH steps AS (
    SELECT node, day_before, first_day AS day_after, pattern_before <> pattern AS is_change
    FROM clean_runs
    WHERE day_before IS NOT NULL
    UNION ALL
    SELECT node, day, day + 1, false
    FROM (SELECT node, first_day + unnest(range(last_day - first_day))::INTEGER AS day FROM clean_runs)
),
steady_intervals AS MATERIALIZED (
    SELECT node, day_before, day_after, count(nullif(is_change, false)) AS changed, count(*) - changed AS unchanged
    FROM steps
    WHERE is_steady(day_after) AND EXISTS (FROM boot_days)
    GROUP BY node, day_before, day_after
),
tallies AS (
    SELECT node, day_after - day_before AS gap, by_flag, by_epoch, changed, unchanged, count(*) AS intervals
    FROM steady_intervals JOIN reboots_between('steady_intervals', 'boot_days') USING (node, day_before, day_after)
    GROUP BY ALL
)
SELECT node, rack, bin, changed, unchanged, intervals,
    unnest(['reboot_flag', 'reboot_epoch']) AS rule, unnest([by_flag, by_epoch]) AS booted
FROM tallies JOIN racks USING (node) JOIN gap_bins ON gap BETWEEN shortest AND coalesce(longest, gap);
