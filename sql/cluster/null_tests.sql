-- One row per null model and statistic, from the workers' draws. study/curveball/curveball_tests.sql finds
-- this table and draws nothing.
-- Reads: nothing
CREATE OR REPLACE TEMP TABLE null_tests AS
WITH overall AS (FROM read_parquet($share_files) WHERE null_model = 'overall'),
within_lots AS (FROM read_parquet($share_files) WHERE null_model = 'within lots')
SELECT 'overall' AS null_model, * FROM curveball_combine('overall')
UNION ALL
SELECT 'within lots', * FROM curveball_combine('within_lots');

-- Where the draws were made is no parameter of the results.
RESET VARIABLE share_files;
