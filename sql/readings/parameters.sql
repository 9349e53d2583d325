-- Tables of readings. NULL takes the usual names.
SET VARIABLE omits_silent = false;  -- true if a sensor that never reports has no column or row at all
SET VARIABLE sensor_pattern = NULL::VARCHAR;
SET VARIABLE node_column = NULL::VARCHAR;
SET VARIABLE timestamp_column = NULL::VARCHAR;
SET VARIABLE sensor_column = NULL::VARCHAR;
SET VARIABLE value_column = NULL::VARCHAR;
SET VARIABLE readings_decimate = 1;    -- correlate every n-th time slot only, to save time and memory
SET VARIABLE readings_min_rows = 100;  -- time slots that a socket needs in a month to be correlated
