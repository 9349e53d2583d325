-- Macros for the scripts of lots/ and study/.

CREATE OR REPLACE TEMP MACRO die_slice_count() AS
    ceil(getvariable('cores') / getvariable('slice_cores'))::INTEGER;

-- The data count as one of the draws, so this is never zero.
CREATE OR REPLACE TEMP MACRO monte_carlo_p(as_extreme) AS (1 + count_if(as_extreme)) / (1 + count(as_extreme));

-- Rounding depends on the order of the terms, which would otherwise depend on the threads.
CREATE OR REPLACE TEMP MACRO ordered_sum(term) AS sum(term ORDER BY term);
CREATE OR REPLACE TEMP MACRO ordered_avg(term) AS avg(term ORDER BY term);
CREATE OR REPLACE TEMP MACRO ordered_sd(term) AS stddev_samp(term ORDER BY term);

-- A fitted rate, kept off 0 and 1 so that an unseen case has a finite log-likelihood.
CREATE OR REPLACE TEMP MACRO clipped_rate(count, size) AS least(greatest(count / size, 1e-9), 1 - 1e-9);

-- Entry k holds the cuts of the likeliest division into k lots. The work grows with the square of the racks.
CREATE OR REPLACE TEMP MACRO most_divided_racks() AS 4096;
CREATE OR REPLACE TEMP MACRO best_divisions(blocks) AS _harvest_segments(
    if(len(blocks) <= most_divided_racks(), blocks, NULL), getvariable('lot_max_count'), getvariable('lot_min_sockets')
);
