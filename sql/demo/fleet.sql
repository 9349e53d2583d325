-- The demo fleet: Marconi100's dies, sampled every quarter of an hour to keep it small.
SET VARIABLE active = 16;
SET VARIABLE samples_per_day = 96;
SET VARIABLE thermal_decimate = 1;
SET VARIABLE draws = 10000;

SET VARIABLE demo_nodes = 240;
SET VARIABLE demo_days = 10;
SET VARIABLE demo_start = DATE '2022-08-01';
.read setup/declare_parameters.sql
