-- One row per lot, model and term.
-- Reads: pairwise_answers
CREATE OR REPLACE TABLE pairwise_terms AS
WITH terms AS (
    SELECT
        lot, model, len(gammas) AS gamma_count,
        generate_subscripts(estimates, 1) AS place,
        unnest(list_transform(range(die_slice_count()), lambda slice: 'beta_' || slice) || gammas) AS term,
        unnest(estimates) AS estimate, unnest(model_errors) AS model_error, unnest(cluster_errors) AS rack_error
    FROM pairwise_answers
    WHERE status = 'ok'
),
refitted AS (
    SELECT lot, model, generate_subscripts(refit, 1) AS place, unnest(refit) AS estimate
    FROM (SELECT lot, model, unnest(refits) AS refit FROM pairwise_answers)
),
spreads AS (
    SELECT lot, model, place, ordered_sd(estimate) AS bootstrap_error FROM refitted GROUP BY ALL
)
SELECT lot, model, term, estimate, model_error, rack_error, bootstrap_error
FROM terms LEFT JOIN spreads USING (lot, model, place)
ORDER BY lot <> 'all', lot, gamma_count, place;

COMMENT ON TABLE pairwise_terms IS 'One row per lot, model and term: what it adds to a map''s log-probability.';
COMMENT ON COLUMN pairwise_terms.lot IS 'The lot, or all for the whole fleet.';
COMMENT ON COLUMN pairwise_terms.model IS 'The model, as in pairwise_fits.';
COMMENT ON COLUMN pairwise_terms.term IS
    'beta_k for slice k; gamma for two neighbours, or gamma_in and gamma_x within and across quads.';
COMMENT ON COLUMN pairwise_terms.estimate IS 'The maximum-likelihood estimate. The betas sum to zero.';
COMMENT ON COLUMN pairwise_terms.model_error IS 'Its standard error if sockets are independent.';
COMMENT ON COLUMN pairwise_terms.rack_error IS
    'Its sandwich standard error, which needs only racks to be independent. Prefer this one.';
COMMENT ON COLUMN pairwise_terms.bootstrap_error IS
    'Its standard deviation over the bootstrap samples of racks that have a finite fit.';
