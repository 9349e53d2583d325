-- One row per group of figures: whether maps change only across a reboot. The macro reboots_between has the two rules.
-- Reads: boot_days, reboot_excess, reboot_strata, reboot_tallies
CREATE OR REPLACE TABLE work.reboot_figures AS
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
FROM reboot_tallies
GROUP BY rule
UNION ALL
SELECT MAP {
    format('{}_gap_{}_transitions_percent', rule, bin):
        quotient(100 * sum(intervals * changed * booted::INTEGER), sum(intervals * changed)),
    format('{}_gap_{}_controls_percent', rule, bin):
        quotient(100 * sum(intervals * unchanged * booted::INTEGER), sum(intervals * unchanged))
}
FROM reboot_tallies
WHERE booted IS NOT NULL
GROUP BY rule, bin
UNION ALL
SELECT MAP {
    rule || '_test_transitions': sum(changes),
    rule || '_test_positive': sum(rebooted_changes),
    rule || '_test_expected': sum(changes * reboots / resolved ORDER BY node, bin),
    rule || '_test_p': harvest_stratified_tail(
        strata := list({units: resolved, marked: reboots, drawn: changes}), observed := sum(rebooted_changes)
    )
}
FROM reboot_strata
WHERE changes > 0
GROUP BY rule
UNION ALL
SELECT with_limits(rule || '_excess', excess, limits) FROM reboot_excess;
