-- One row per figure. A figure that the input cannot give has no row.
-- Reads: concordance_figures, hazard_figures, power_figures
CREATE OR REPLACE TABLE null_figures AS
WITH figures AS (
    FROM listed_figures(['hazard_figures', 'concordance_figures', 'power_figures'])
)
SELECT figure, value, description
FROM described('figures', 'null_figures/')
ORDER BY figure;

COMMENT ON TABLE null_figures IS 'One row per figure of the tests of maps against replacement and against socket power.';
COMMENT ON COLUMN null_figures.figure IS 'Its name. Those that end in _low and _high are limits from a bootstrap over racks.';
COMMENT ON COLUMN null_figures.value IS 'Its value; 1 or 0 for a name that ends in _equivalent.';
COMMENT ON COLUMN null_figures.description IS 'What it measures.';
