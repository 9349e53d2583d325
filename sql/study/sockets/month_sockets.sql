-- One row per socket and month, for the audited month and those with thermal pairs. It counts every day,
-- clean or not, because someone who reads published telemetry would too.
-- Reads: audit_period, mapped_sockets, socket_days, thermal_pairs
CREATE OR REPLACE TABLE work.month_sockets AS
WITH months AS (
    SELECT year_month, strptime(year_month, '%y-%m')::DATE AS month
    FROM (SELECT year_month FROM thermal_pairs UNION SELECT year_month FROM audit_period)
    WHERE EXISTS (FROM mapped_sockets)
),
core_sets AS (
    SELECT
        year_month, node, socket, pattern, count(*) AS days, min(day) AS first_day,
        max(expected_cores) AS expected_cores,
        bool_and(clean OR reason IN ('undersampled', 'oversampled')) AS right_size,
        bool_or(reason IS NOT DISTINCT FROM 'renumbered') AS renumbered
    FROM socket_days JOIN months ON date_trunc('month', day) = month
    GROUP BY ALL
)
SELECT
    year_month, node, socket,
    first(cores ORDER BY days DESC, first_day) AS usual_cores,
    first(right_size ORDER BY days DESC, first_day) AS right_size,
    len(united_cores(cores)) AS cores_seen,
    cores_seen > min(expected_cores) OR bool_or(renumbered) AS mixes_positions
FROM (SELECT *, active_cores(pattern) AS cores FROM core_sets)
GROUP BY year_month, node, socket;
