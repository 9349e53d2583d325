-- One row: the nodes and months of the published study, and whether the daily counts are that very record.
-- Reads: mapped_sockets, racks, socket_days
CREATE OR REPLACE TABLE work.study_record AS
WITH study AS (
    SELECT 980 AS nodes, generate_series(DATE '2020-03-01', DATE '2022-09-01', INTERVAL 1 MONTH)::DATE[] AS months
),
recorded AS (
    SELECT list_sort(list(DISTINCT date_trunc('month', day)::DATE)) AS months FROM (SELECT DISTINCT day FROM socket_days)
)
SELECT study.*, coalesce(
    recorded.months = study.months AND EXISTS (FROM mapped_sockets)
        AND (SELECT count(*) FROM racks WHERE TRY_CAST(node AS INTEGER) BETWEEN 0 AND nodes - 1) = nodes,
    false
) AS is_present
FROM study, recorded;
