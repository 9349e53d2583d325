-- One row a reboot rule and group of a node's steady intervals that are alike.
CREATE OR REPLACE TEMP TABLE reboot_tallies AS
WITH tallies AS (
    SELECT node, day_after - day_before AS gap, by_flag, by_epoch, changed, unchanged, count(*) AS intervals
    FROM reboot_intervals
    WHERE is_steady(day_after) AND EXISTS (FROM boot_days)
    GROUP BY ALL
)
SELECT node, rack, bin, changed, unchanged, intervals,
    unnest(['reboot_flag', 'reboot_epoch']) AS rule, unnest([by_flag, by_epoch]) AS booted
FROM tallies JOIN racks USING (node) JOIN gap_bins ON gap BETWEEN shortest AND coalesce(longest, gap);
