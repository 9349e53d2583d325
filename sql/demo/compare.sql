-- Prints what the pipeline wrote to $database beside what was planted.
-- Reads: checks, compared_maps, comparisons
.read demo/truth.sql
ATTACH $database AS results (READ_ONLY);
.read demo/comparisons.sql

.print
.print The first disable maps
FROM compared_maps LIMIT 6;

.print
.print The detectors
SELECT name AS detector, verdict FROM results.checks ORDER BY checks.detector;

.print
.print Planted and found
FROM comparisons;
