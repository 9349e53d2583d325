-- One row per window length and reader: the share of samples to delete so that half of the maps are lost.
-- The bisection runs over ln(-ln(share)), because the answer lies very close to 1.
-- Reads: audit_profiles
CREATE OR REPLACE TABLE work.halving_shares AS
WITH RECURSIVE brackets(window_days, reader, middle, reach) AS (
    SELECT DISTINCT window_days, reader, -12::DOUBLE, 16::DOUBLE FROM audit_profiles
    UNION ALL
    SELECT window_days, reader, middle + reach / 2 * if(ordered_sum(
        windows * list_product(list_transform(totals, lambda n: 1 - exp(-n * exp(middle))))
    ) < sum(windows) / 2, 1, -1), reach / 2
    FROM brackets JOIN audit_profiles USING (window_days, reader)
    WHERE reach > 1e-6
    GROUP BY window_days, reader, middle, reach
)
SELECT window_days, reader, exp(-exp(arg_min(middle, reach))) AS share
FROM brackets
GROUP BY window_days, reader;
