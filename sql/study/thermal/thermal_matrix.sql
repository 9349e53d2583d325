-- One row per pair of cores: the plain mean of r over the sockets that have both.
-- Reads: audit_period, frozen_power, given_matrix, matrix_month, month_sockets, rack_cells
CREATE OR REPLACE TABLE thermal_matrix AS
-- A given matrix that lacks its socket counts gets those of the audited month. A BMC whose power reading
-- never moves is frozen, and gives no correlation.
WITH frozen_nodes AS (
    SELECT node
    FROM frozen_power AS spell, audit_period AS month
    WHERE spell.first_day <= month.first_day AND spell.last_day >= month.last_day
),
pooled_sockets AS (
    SELECT usual_cores
    FROM month_sockets SEMI JOIN audit_period USING (year_month) ANTI JOIN frozen_nodes USING (node)
    WHERE (FROM matrix_month) = 'given'
    QUALIFY bool_and(right_size AND cores_seen = len(usual_cores)) OVER (PARTITION BY node)
),
counted AS (
    SELECT core_a, core_b, count(*) AS sockets
    FROM (SELECT core_a, unnest(usual_cores) AS core_b FROM pooled_sockets, unnest(usual_cores) AS cores(core_a))
    GROUP BY ALL
)
SELECT 'given' AS year_month, core_a, core_b, r, coalesce(given_matrix.sockets, counted.sockets) AS sockets
FROM given_matrix LEFT JOIN counted USING (core_a, core_b)
WHERE (FROM matrix_month) = 'given'
UNION ALL
SELECT year_month, core_a, core_b, ordered_sum(total) / sum(sockets), sum(sockets)::BIGINT
FROM rack_cells
WHERE year_month = (FROM matrix_month)
GROUP BY year_month, core_a, core_b
ORDER BY core_a, core_b;

COMMENT ON TABLE thermal_matrix IS
    'One row per pair of core positions: their residual correlation in one month, pooled over sockets.';
COMMENT ON COLUMN thermal_matrix.year_month IS 'The month, or given for the file named by pooled_matrix.';
COMMENT ON COLUMN thermal_matrix.core_a IS 'The lower position.';
COMMENT ON COLUMN thermal_matrix.core_b IS 'The higher position.';
COMMENT ON COLUMN thermal_matrix.r IS 'The mean correlation. Independent cores give -1 / (active - 1), not zero.';
COMMENT ON COLUMN thermal_matrix.sockets IS 'The sockets that have both cores.';
