-- One row a socket and day: its mean power in watts, and the number of samples.
CREATE OR REPLACE TEMP VIEW power_days AS
SELECT as_node(node) AS node, socket::INTEGER AS socket, utc_day(day) AS day, mean::DOUBLE AS mean, count::BIGINT AS count
FROM (FROM stored('power_all') UNION ALL BY NAME SELECT NULL AS socket, NULL AS day, NULL AS mean, NULL AS count WHERE false);
