-- One row per socket whose commonest core set in the audited month is a whole die: what a reader is after.
-- Reads: audit_period, month_sockets
CREATE OR REPLACE TABLE work.audited_sockets AS
SELECT node, socket, usual_cores
FROM month_sockets SEMI JOIN audit_period USING (year_month)
WHERE right_size;
