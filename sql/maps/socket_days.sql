-- One row per socket and day, for the scripts that draw conclusions. It is empty unless the cores' numbers are known
-- to be physical, so that nothing is concluded from renumbered cores.
-- Reads: channel, recorded_days
CREATE OR REPLACE VIEW work.socket_days AS
SELECT * EXCLUDE (unobserved), active_cores(pattern) AS cores,
    CASE WHEN clean THEN disabled_groups(pattern, $slice_cores) END AS disabled_slices
FROM recorded_days
WHERE (SELECT state = 'open' FROM channel);
