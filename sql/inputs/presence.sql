-- One row a core and UTC day with a sample.
CREATE OR REPLACE TEMP VIEW presence AS
SELECT node, socket::INTEGER AS socket, core::INTEGER AS core, utc_day(day) AS day, n,
    coalesce(complete, true) AS complete, unobserved
FROM (FROM stored('daily') UNION ALL BY NAME SELECT NULL::BOOLEAN AS complete, NULL AS unobserved WHERE false);
