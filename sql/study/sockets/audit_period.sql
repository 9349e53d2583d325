-- One row: the first and last day with data in study_month or, if it has none, in the month with the most days.
-- Reads: mapped_sockets, socket_days
CREATE OR REPLACE TABLE work.audit_period AS
SELECT strftime(day, '%y-%m') AS year_month, min(day) AS first_day, max(day) AS last_day
FROM (SELECT DISTINCT day FROM socket_days)
WHERE EXISTS (FROM mapped_sockets)
GROUP BY year_month
ORDER BY year_month = $study_month DESC, count(*) DESC, first_day DESC
LIMIT 1;
