-- One row per figure. A figure that the input cannot give has no row.
-- Reads: census_figures, loss_figures, reboot_figures, replacement_figures, stability_figures, stays,
--   transition_figures
CREATE OR REPLACE TABLE lifecycle_figures AS
WITH figures AS (
    FROM listed_figures([
        'census_figures', 'loss_figures', 'transition_figures', 'replacement_figures', 'reboot_figures', 'stability_figures'
    ])
)
SELECT figure, value, description
FROM described('figures', 'lifecycle_figures/')
WHERE EXISTS (FROM stays)
ORDER BY figure;

COMMENT ON TABLE lifecycle_figures IS 'One row per figure about lost cores, transitions, replacements, reboots or stability.';
COMMENT ON COLUMN lifecycle_figures.figure IS 'Its name, with its unit. Those that end in _low and _high are confidence limits.';
COMMENT ON COLUMN lifecycle_figures.value IS 'Its value.';
COMMENT ON COLUMN lifecycle_figures.description IS 'What it measures.';
