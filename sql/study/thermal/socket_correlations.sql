-- One row a month, socket and pair of cores with a correlation. A node is left out of a month in which
-- one of its sockets showed the cores of two dies, or renumbered cores, which have no positions to pool by.
CREATE OR REPLACE TEMP VIEW two_die_months AS
SELECT year_month, node FROM month_sockets WHERE mixes_positions;

CREATE OR REPLACE TEMP VIEW socket_correlations AS
SELECT year_month, rack, node, socket, core_a, core_b, r
FROM thermal_pairs
JOIN racks USING (node)
ANTI JOIN two_die_months USING (year_month, node)
WHERE r IS NOT NULL AND (SELECT state <> 'closed' FROM channel);

-- What the matrix and the floorplans show: the user's own, or else study_month, or else the fullest month.
SET VARIABLE matrix_month = (
    SELECT year_month
    FROM (SELECT year_month FROM socket_correlations UNION ALL SELECT 'given' FROM given_matrix)
    GROUP BY year_month
    ORDER BY year_month = 'given' DESC, year_month = $study_month DESC, count(*) DESC, year_month DESC
    LIMIT 1
);
