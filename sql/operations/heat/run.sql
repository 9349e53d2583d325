-- Needs inlet_readings, from from_archive.sql or from_counts.sql.
.print Labelling and predicting heat hazards
SET VARIABLE checked = (SELECT require_rows(count(*), 'inlet temperature (ambient)') FROM inlet_readings);
.read operations/heat/heat_thresholds.sql
.read operations/heat/window_stress.sql
.read operations/heat/heat_windows.sql
.read operations/heat/heat_skill.sql

FROM heat_skill;
