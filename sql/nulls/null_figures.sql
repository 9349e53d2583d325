-- One row a figure. A figure that the input cannot give has no row.
CREATE OR REPLACE TABLE null_figures AS
FROM listed_figures(['hazard_figures', 'concordance_figures', 'power_figures'])
ORDER BY figure;

COMMENT ON TABLE null_figures IS 'One row a figure of the tests of maps against replacement and against socket power.';
COMMENT ON COLUMN null_figures.figure IS 'Its name. Those that end in _low and _high are limits from a bootstrap over racks.';
COMMENT ON COLUMN null_figures.value IS 'Its value; 1 or 0 for a name that ends in _equivalent.';
