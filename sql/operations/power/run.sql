-- Needs power_counts, from from_archive.sql or from_table.sql.
-- Reads: power_counts, power_figures
.print Modelling node power
SET VARIABLE checked = (SELECT require_rows(count(*), 'power reading') FROM power_counts);
.read operations/power/power_histogram.sql
.read operations/power/power_nodes.sql
.read operations/power/power_figures.sql
.read operations/power/simgrid_files.sql

FROM power_figures;
