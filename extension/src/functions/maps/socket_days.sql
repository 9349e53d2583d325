-- The two lists follow from the pattern, so a query that leaves them out does not pay for them.
SELECT
    node, socket, d.day, d.n_cores, d.n_full, d.min_n, d.max_n, d.pattern,
    _harvest_positions(d.pattern, NULL) AS cores,
    CASE WHEN d.reason IS NULL THEN _harvest_positions(d.pattern, d.slice_cores) END AS disabled_slices,
    d.reason IS NULL AS clean,
    d.reason, d.complete, d.expected_cores, d.expected_n, d.missing_cores, d.threshold_n, d.unobserved, d.stated
FROM (SELECT node, socket, unnest(_harvest_days(piece)) AS d FROM {judged})
