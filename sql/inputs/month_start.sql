-- The first day of a month that is labelled YY-MM or YYYY-MM.
CREATE OR REPLACE TEMP MACRO month_start(label) AS
try_strptime(CASE WHEN length(label) = 5 THEN '20' || label ELSE label END, '%Y-%m')::DATE;
