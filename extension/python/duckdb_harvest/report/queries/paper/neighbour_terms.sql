-- One row per lot and neighbour term of the pairwise model, with limits of two standard errors over racks.
SELECT
    concat(
        if(lot = 'all', 'Fleet', 'Lot ' || lot), ', ',
        CASE term WHEN 'gamma_in' THEN 'within a quad' WHEN 'gamma_x' THEN 'across quads' ELSE 'any neighbours' END
    ) AS label,
    estimate AS value, estimate - 2 * rack_error AS low, estimate + 2 * rack_error AS high
FROM pairwise_terms
WHERE term LIKE 'gamma%' AND isfinite(estimate)
ORDER BY lot <> 'all', lot, term;
