-- One row a group of figures: whether maps change only across a reboot, by the flag rule and the epoch rule.
-- A long gap holds a reboot more often anyway, so changes are compared with intervals of like length.
CREATE OR REPLACE TEMP TABLE reboot_figures AS
WITH bins AS (
    SELECT shortest, coalesce(lead(shortest) OVER (ORDER BY shortest) - 1, 1e9) AS longest,
        CASE longest WHEN shortest THEN shortest::VARCHAR WHEN 1e9 THEN shortest || '_up' ELSE shortest || '_to_' || longest::INTEGER END AS bin
    FROM (SELECT DISTINCT unnest([1] || $gap_bins) AS shortest)
),
tallies AS (
    SELECT node, day_after - day_before AS gap, by_flag, by_epoch, changed, unchanged, count(*) AS intervals
    FROM reboot_intervals
    WHERE is_steady(day_after) AND EXISTS (FROM boot_days)
    GROUP BY ALL
),
judged AS (
    SELECT node, rack, bin, changed, unchanged, intervals,
        unnest(['reboot_flag', 'reboot_epoch']) AS rule, unnest([by_flag, by_epoch]) AS booted
    FROM tallies JOIN racks USING (node) JOIN bins ON gap BETWEEN shortest AND longest
),
-- From here on the sockets that share an interval count once.
strata AS (
    SELECT rule, node, rack, bin, sum(intervals) AS units, sum(intervals * booted::INTEGER) AS marked,
        sum(intervals * (changed > 0)::INTEGER) AS drawn, sum(intervals * (changed > 0 AND booted)::INTEGER) AS hits
    FROM judged
    WHERE booted IS NOT NULL
    GROUP BY ALL
),
rack_sums AS (
    SELECT rule, flatten(list(sums ORDER BY bin)) AS sums
    FROM (
        SELECT rule, rack, bin,
            list_transform([sum(drawn), sum(hits), sum(units - drawn), sum(marked - hits)], lambda n: coalesce(n, 0)) AS sums
        FROM (SELECT DISTINCT rule, rack FROM strata) CROSS JOIN bins LEFT JOIN strata USING (rule, rack, bin)
        GROUP BY rule, rack, bin
    )
    GROUP BY rule, rack
),
-- The data come first, then the draws. Each bin has four sums.
samples AS (
    SELECT rule, generate_subscripts(draws, 1) = 1 AS is_data, unnest(draws) AS sums
    FROM (
        SELECT rule, [list_reduce(list(sums), lambda a, b: list_transform(a, lambda n, i: n + b[i]))::DOUBLE[]]
            || harvest_bootstrap(list(sums), $rate_draws, $seed) AS draws
        FROM rack_sums
        GROUP BY rule
    )
),
excesses AS (
    SELECT rule, is_data, list_filter(range(1, len(sums), 4), lambda i: sums[i + 2] > 0) AS compared,
        quotient(
            list_sum(list_transform(compared, lambda i: sums[i + 1] - sums[i] * sums[i + 3] / sums[i + 2])),
            list_sum(list_transform(compared, lambda i: sums[i]))
        ) AS excess
    FROM samples
)
SELECT MAP {'boot_node_days': count(*)::DOUBLE, 'boot_node_days_flagged': count(*) FILTER (flagged)} AS figures
FROM boot_days
HAVING count(*) > 0
UNION ALL
SELECT MAP {
    rule || '_transitions_positive': sum(intervals * changed * (booted IS TRUE)::INTEGER),
    rule || '_transitions_negative': sum(intervals * changed * (booted IS FALSE)::INTEGER),
    rule || '_transitions_unresolved': sum(intervals * changed * (booted IS NULL)::INTEGER),
    rule || '_transitions_resolved': sum(intervals * changed * (booted IS NOT NULL)::INTEGER),
    rule || '_controls_positive': sum(intervals * unchanged * (booted IS TRUE)::INTEGER),
    rule || '_controls_negative': sum(intervals * unchanged * (booted IS FALSE)::INTEGER),
    rule || '_controls_unresolved': sum(intervals * unchanged * (booted IS NULL)::INTEGER),
    rule || '_controls_resolved': sum(intervals * unchanged * (booted IS NOT NULL)::INTEGER)
}
FROM judged
GROUP BY rule
UNION ALL
SELECT MAP {
    format('{}_gap_{}_transitions_percent', rule, bin):
        quotient(100 * sum(intervals * changed * booted::INTEGER), sum(intervals * changed)),
    format('{}_gap_{}_controls_percent', rule, bin):
        quotient(100 * sum(intervals * unchanged * booted::INTEGER), sum(intervals * unchanged))
}
FROM judged
WHERE booted IS NOT NULL
GROUP BY rule, bin
UNION ALL
SELECT MAP {
    rule || '_test_transitions': sum(drawn),
    rule || '_test_positive': sum(hits),
    rule || '_test_expected': sum(drawn * marked / units ORDER BY node, bin),
    rule || '_test_p': _harvest_stratified_tail(
        list({'units': units::UBIGINT, 'marked': marked::UBIGINT, 'drawn': drawn::UBIGINT}), sum(hits)::UBIGINT
    )
}
FROM strata
WHERE drawn > 0
GROUP BY rule
UNION ALL
SELECT with_limits(
    rule || '_excess', max(excess) FILTER (is_data), percentile_limits(CASE WHEN NOT is_data THEN excess END, $confidence)
)
FROM excesses
GROUP BY rule;
