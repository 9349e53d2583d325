-- One row per core and UTC day with a sample. `stated` marks the rows that ingest/masks.sql made from a mask.
-- `moment` is a time on that day, which costs less than `day` in a scan of the whole record.
-- Reads: shared_days
CREATE OR REPLACE VIEW work.presence AS
WITH parts AS NOT MATERIALIZED (
    SELECT node, socket::INTEGER AS socket, core::INTEGER AS core, utc_day(day) AS day, n,
        coalesce(complete, true) AS complete, unobserved, stated, harvest_timestamp(day) AS moment
    FROM (FROM stored('daily') UNION ALL BY NAME SELECT NULL::BOOLEAN AS complete, NULL AS unobserved, NULL::BOOLEAN AS stated WHERE false)
)
FROM parts WHERE NOT is_shared(day)
UNION ALL
SELECT node, socket, core, day,
    cast_to_type(CASE WHEN bool_or(is_whole) THEN max(n::BIGINT) ELSE sum(n::BIGINT) END, max(n)), bool_and(complete), max(unobserved),
    bool_and(stated), day::TIMESTAMP
FROM parts JOIN shared_days USING (day)
WHERE is_shared(day)
GROUP BY node, socket, core, day;
