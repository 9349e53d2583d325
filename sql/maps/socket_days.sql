-- One row per socket and day from which a finding may be drawn. If the collector renumbers the cores, or may do so,
-- there is none, which leaves every later stage without rows.
-- Reads: channel, recorded_days
CREATE OR REPLACE VIEW work.socket_days AS
SELECT * EXCLUDE (unobserved), active_cores(pattern) AS cores,
    CASE WHEN clean THEN disabled_groups(pattern, $slice_cores) END AS disabled_slices
FROM recorded_days
WHERE (SELECT state = 'open' FROM channel);
