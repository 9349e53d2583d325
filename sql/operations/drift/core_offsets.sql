-- One row a core and step: its temperature less its socket's mean, which takes out load and inlet air.
-- `die_id` is NULL on a day that does not show one die, such as the day of a replacement.
CREATE OR REPLACE TEMP VIEW core_offsets AS
SELECT
    core_means.node, core_means.socket, core, die_id, stay_start, timestamp,
    round(degrees - avg(degrees) OVER (PARTITION BY core_means.node, core_means.socket, timestamp), 6) AS offset_degrees
FROM core_means
LEFT JOIN numberings ON numberings.node = core_means.node AND numberings.socket = core_means.socket AND day = timestamp::DATE;
