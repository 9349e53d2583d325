-- One row: the faults that the month's listing and footers show, in the core temperatures and in the other metrics.
-- A damaged file of another metric refuses the month too, and does so here, before the long scan.
-- Reads: nothing
CREATE OR REPLACE TEMP TABLE month_faults AS
SELECT *, CASE
    -- harvest_presence deals with a fault of the cores.
    WHEN other_fault IS NULL OR core_fault IS NOT NULL AND lower($on_incomplete) <> 'allow' THEN false
    WHEN lower($on_incomplete) = 'skip' THEN true
    ELSE error(format('harvest: {}. Pass on_incomplete := ''skip'' to leave the month out', other_fault))
END AS is_skipped
FROM (
    SELECT
        CASE WHEN count(*) = 0 THEN error(format('harvest: {} has no month {}', $data, $month)) ELSE min(reason) END AS core_fault,
        (
            SELECT min(problem)
            FROM harvest_metrics($data, list_append($node_metrics, $scheduler_metric))
            WHERE year_month = $month
        ) AS other_fault
    FROM harvest_inventory($data, sockets := $sockets, cores := $cores, unobserved := $unobserved)
    WHERE year_month = $month
);
