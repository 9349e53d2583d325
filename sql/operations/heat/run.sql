-- Needs inlet_readings, from from_archive.sql or from_counts.sql.
.print Labelling and predicting heat hazards
.read operations/heat/heat_thresholds.sql
.read operations/heat/window_stress.sql
.read operations/heat/heat_windows.sql
.read operations/heat/heat_skill.sql
