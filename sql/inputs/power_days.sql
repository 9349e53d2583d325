-- One row per socket and day: its mean power in watts, and the number of samples.
-- Reads: nothing
CREATE OR REPLACE VIEW work.power_days AS
WITH parts AS NOT MATERIALIZED (
    SELECT as_node(node) AS node, socket::INTEGER AS socket, utc_day(day) AS day, mean::DOUBLE AS mean, count::BIGINT AS count
    FROM (FROM stored('power_all') UNION ALL BY NAME SELECT NULL AS socket, NULL AS day, NULL AS mean, NULL AS count WHERE false)
)
FROM parts WHERE NOT is_shared(day)
UNION ALL
SELECT node, socket, day, pooled_mean(mean, count), sum(count)::BIGINT FROM parts WHERE is_shared(day) GROUP BY node, socket, day;
