-- One row a node whose numbering matters: one that a log names, or that ever held a die of such a node.
CREATE OR REPLACE TEMP TABLE watched_nodes AS
SELECT DISTINCT node
FROM dies
WHERE die_id IN (SELECT die_id FROM dies SEMI JOIN log_records USING (node));
