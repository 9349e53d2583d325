-- Prints what the pipeline found in $database beside what was planted.
.read demo/truth.sql
ATTACH $database AS results (READ_ONLY);

.print
.print Disable maps on the first day
CREATE TEMP VIEW compared_maps AS
SELECT node, socket, planted.disabled_slices AS planted, recovered.disabled_slices AS recovered
FROM (SELECT node, socket, disabled_slices FROM planted_days WHERE day = $demo_start) AS planted
LEFT JOIN results.maps AS recovered USING (node, socket)
ORDER BY node, socket;
FROM compared_maps LIMIT 6;
