-- One row a day: the CPUs that the scheduler was configured with, over the whole fleet.
CREATE OR REPLACE TEMP VIEW configured_cpus AS
SELECT utc_day(day) AS day, cpus::BIGINT AS cpus
FROM (FROM stored('configured_cpus') UNION ALL BY NAME SELECT NULL AS day, NULL AS cpus WHERE false);
