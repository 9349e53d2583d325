-- One row per group of figures: how many cores report on a socket-day, and why.
-- Reads: irregular_days, socket_days
CREATE OR REPLACE TABLE work.census_figures AS
SELECT MAP {'socket_days': count(*), 'socket_days_clean': count(*) FILTER (clean)} AS figures
FROM socket_days
UNION ALL
SELECT MAP {
    format('socket_days_with_{}_cores', n_cores): count(*),
    format('socket_days_with_{}_cores_all_full', n_cores): count(*) FILTER (all_full)
}
FROM irregular_days
GROUP BY n_cores
UNION ALL
SELECT MAP {
    'socket_days_irregular': count(*),
    'surplus_days_equal_to_both_maps': count(*) FILTER (against_both_maps = 'equal'),
    'surplus_days_subset_of_both_maps': count(*) FILTER (against_both_maps = 'subset'),
    'surplus_days_outside_both_maps': count(*) FILTER (against_both_maps = 'outside'),
    'surplus_days_all_full': count(*) FILTER (n_cores > expected_cores AND all_full)
}
FROM irregular_days
UNION ALL
SELECT MAP {
    'odd_days': count(*),
    'odd_days_no_earlier_map': count(*) FILTER (cause = 'no earlier map'),
    'odd_days_reconfiguration': count(*) FILTER (cause = 'reconfiguration'),
    'odd_days_no_os_record': count(*) FILTER (cause = 'no OS record'),
    'odd_days_sensor_dropout': count(*) FILTER (cause = 'sensor dropout'),
    'odd_days_deconfiguration': count(*) FILTER (cause = 'deconfiguration')
}
FROM irregular_days
WHERE n_cores % $slice_cores <> 0;
