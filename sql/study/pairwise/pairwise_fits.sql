-- One row per lot and model.
-- Reads: pairwise_answers
CREATE OR REPLACE TABLE pairwise_fits AS
SELECT
    fit.lot, fit.model, fit.sockets, fit.racks, fit.log_likelihood,
    2 * (fit.log_likelihood - simpler.log_likelihood) AS likelihood_ratio,
    harvest_chi_squared_tail(likelihood_ratio, df := 1) AS p_value,
    fit.pearson,
    list_avg(fit.simulated_pearson) AS pearson_null_mean,
    (
        SELECT monte_carlo_p(x2 >= fit.pearson) FROM unnest(fit.simulated_pearson) AS simulated(x2)
        HAVING count(*) > 0
    ) AS pearson_p,
    fit.status
FROM pairwise_answers AS fit
LEFT JOIN pairwise_answers AS simpler ON simpler.lot = fit.lot AND simpler.model = fit.simpler_model
ORDER BY fit.lot <> 'all', fit.lot, len(fit.gammas);

COMMENT ON TABLE pairwise_fits IS 'One row per lot and model of which slices are disabled together: how well it fits.';
COMMENT ON COLUMN pairwise_fits.lot IS 'The lot, or all for the whole fleet.';
COMMENT ON COLUMN pairwise_fits.model IS
    'independent has a term per slice; adjacent adds one for neighbours; quad split divides that in two.';
COMMENT ON COLUMN pairwise_fits.sockets IS 'The maps fitted: those with the commonest number of disabled slices.';
COMMENT ON COLUMN pairwise_fits.racks IS 'Their racks.';
COMMENT ON COLUMN pairwise_fits.log_likelihood IS 'The log-likelihood at its maximum.';
COMMENT ON COLUMN pairwise_fits.likelihood_ratio IS 'Twice its gain over the next simpler model.';
COMMENT ON COLUMN pairwise_fits.p_value IS
    'The upper tail of that ratio under chi-squared(1), which takes sockets to be independent.';
COMMENT ON COLUMN pairwise_fits.pearson IS 'Pearson''s X2 over all possible maps.';
COMMENT ON COLUMN pairwise_fits.pearson_null_mean IS 'Its mean over fleets simulated from the fit and fitted anew.';
COMMENT ON COLUMN pairwise_fits.pearson_p IS
    'The share of those fleets, the real one included, that fit no better. Small means a misfit.';
COMMENT ON COLUMN pairwise_fits.status IS 'ok, or why there is no fit.';
