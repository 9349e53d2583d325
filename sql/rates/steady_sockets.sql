-- One row per socket with a clean day after commissioning. Their nodes are the compute nodes.
-- Reads: racks, stays
CREATE OR REPLACE TABLE work.steady_sockets AS
SELECT node, socket, rack, min(first_steady_day) AS first_day, max(last_day) AS last_day,
    arg_min(stay, first_steady_day) AS first_stay, sum(steady_days) AS clean_days
FROM stays JOIN racks USING (node)
WHERE steady_days > 0
GROUP BY node, socket, rack;
