-- One row a socket whose commonest core set in the audited month is a whole die: what a reader is after.
CREATE OR REPLACE TEMP TABLE audited_sockets AS
SELECT node, socket, usual_cores
FROM month_sockets
WHERE year_month = getvariable('audit_period').year_month AND right_size AND EXISTS (FROM mapped_sockets);

CREATE OR REPLACE TEMP MACRO ln_choose(n, k) AS lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
