-- One row a null and statistic, from the workers' draws. The pipeline finds this table and draws nothing.
CREATE OR REPLACE TEMP TABLE null_tests AS
SELECT null_model, unnest(_harvest_curveball_conclude(plan, parts), recursive := true)
FROM (SELECT null_model, plan FROM read_parquet($plans))
JOIN (SELECT null_model, list(part) AS parts FROM read_parquet($parts) GROUP BY null_model) USING (null_model);

-- Where the draws were made is no parameter of the results.
RESET VARIABLE plans;
RESET VARIABLE parts;
