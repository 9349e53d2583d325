-- One row per reboot rule, node and gap bin. Sockets that share an interval count once, as a change if any changed.
-- Reads: reboot_tallies
CREATE OR REPLACE TABLE work.reboot_strata AS
SELECT rule, node, rack, bin, sum(intervals) AS resolved,
    sum(intervals * booted::INTEGER) AS reboots,
    sum(intervals * (changed > 0)::INTEGER) AS changes,
    sum(intervals * (changed > 0 AND booted)::INTEGER) AS rebooted_changes
FROM reboot_tallies
WHERE booted IS NOT NULL
GROUP BY rule, node, rack, bin;
