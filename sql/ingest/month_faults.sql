-- One row: what the month's listing and footers hold against it.
CREATE OR REPLACE TEMP TABLE month_faults AS
SELECT
    CASE WHEN count(*) = 0 THEN error(format('harvest: {} has no month {}', $data, $month)) ELSE min(reason) END AS core_fault,
    (
        SELECT min(problem)
        FROM harvest_metrics($data, list_append($node_metrics, $scheduler_metric))
        WHERE year_month = $month
    ) AS other_fault
FROM harvest_inventory($data, sockets := $sockets, cores := $cores, unobserved := $unobserved)
WHERE year_month = $month;

-- The month while it stands, and NULL once it is skipped, so that no later step reads it.
-- A damaged file of another metric refuses it too, and does so before the long scan.
SET VARIABLE admitted = (
    SELECT CASE
        WHEN other_fault IS NULL OR core_fault IS NOT NULL AND lower($on_incomplete) <> 'allow' THEN $month
        WHEN lower($on_incomplete) <> 'skip' THEN error(format('harvest: {}. Pass on_incomplete := ''skip'' to leave the month out', other_fault))
    END
    FROM month_faults
);
