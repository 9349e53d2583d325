-- One row, or none without correlations: the month that the matrix and the floorplans show.
-- That is `given` for the user's own matrix, or else study_month, or else the month with the most pairs.
-- Reads: given_matrix, mapped_sockets, socket_correlations
CREATE OR REPLACE TABLE work.matrix_month AS
SELECT year_month
FROM (SELECT year_month FROM socket_correlations UNION ALL SELECT 'given' FROM given_matrix)
WHERE EXISTS (FROM mapped_sockets)
GROUP BY year_month
ORDER BY year_month = 'given' DESC, year_month = $study_month DESC, count(*) DESC, year_month DESC
LIMIT 1;
