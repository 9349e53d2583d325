-- One row: two tests of whether every slice is disabled equally often.
-- Reads: mapped_sockets, slice_rates
CREATE OR REPLACE TABLE work.uniformity AS
WITH rates AS (
    SELECT slice, sockets, rate, ordered_avg(rate) OVER () AS even_rate FROM slice_rates WHERE lot = 'all'
),
-- A die's slices are drawn without replacement, which makes the plain statistic too small.
pearson AS (
    SELECT
        die_slice_count() - 1 AS df,
        ordered_sum(sockets * (rate - even_rate) ^ 2 / even_rate) AS x2,
        x2 * df / (die_slice_count() * (1 - any_value(even_rate))) AS corrected_x2
    FROM rates
    WHERE even_rate > 0 AND even_rate < 1
),
-- The rates have a fixed sum, so the first adds nothing.
rack_residuals AS (
    SELECT rack, slice, (count_if(list_contains(disabled_slices, slice)) - count(*) * rate) / sockets AS residual
    FROM mapped_sockets, rates
    WHERE slice > 0
    GROUP BY rack, slice, rate, sockets
),
covariances AS (
    SELECT
        a.slice, b.slice AS other, count(*) AS racks,
        ordered_sum(a.residual * b.residual) * racks / (racks - 1) AS covariance
    FROM rack_residuals AS a JOIN rack_residuals AS b USING (rack)
    GROUP BY a.slice, b.slice
    HAVING racks >= die_slice_count()
),
covariance_rows AS (
    SELECT slice, racks, list(covariance ORDER BY other) AS covariances FROM covariances GROUP BY slice, racks
),
robust AS (
    SELECT harvest_wald_test(
        estimates := list(rate - even_rate ORDER BY slice), covariance := list(covariances ORDER BY slice),
        clusters := any_value(racks)
    ) AS test
    FROM covariance_rows JOIN rates USING (slice)
)
SELECT
    x2, corrected_x2, harvest_chi_squared_tail(corrected_x2, df := nullif(df, 0)) AS x2_p,
    test.statistic AS wald, test.f AS f, test.p_value AS f_p
FROM pearson, robust;
