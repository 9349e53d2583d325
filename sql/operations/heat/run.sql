-- Needs inlet_readings, from from_archive.sql or from_counts.sql.
-- Reads: heat_skill, inlet_readings
.print Labelling and predicting heat hazards
SET VARIABLE checked = (SELECT require_rows(count(*), 'inlet temperature (ambient)') FROM inlet_readings);
.read operations/heat/heat_periods.sql
.read operations/heat/heat_thresholds.sql
.read operations/heat/window_stress.sql
.read operations/heat/heat_forecasts.sql
.read operations/heat/heat_skill.sql
.read operations/heat/heat_windows.sql

SELECT forecaster, chosen, hazards, hits, false_alarms, round(training_f1, 2) AS training_f1, round(f1, 2) AS test_f1 FROM heat_skill;
