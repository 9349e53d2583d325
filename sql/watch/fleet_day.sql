-- One row: the newest day on which the fleet reported. One node with a wrong clock does not move it.
-- Reads: recorded_days, current_sockets
CREATE OR REPLACE TABLE work.fleet_day AS
SELECT max(day) AS day
FROM (
    SELECT day FROM recorded_days GROUP BY day HAVING count(*) >= $reporting_share * (SELECT count(*) FROM current_sockets)
);
