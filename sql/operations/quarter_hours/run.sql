-- Needs sensor_means and node_labels, from ../common/means_from_archive.sql.
-- Reads: quarter_hours
.print Writing the aggregates
.read operations/quarter_hours/quarter_hours.sql
.read operations/quarter_hours/quarter_hour_labels.sql
.read operations/quarter_hours/wide_file.sql

SELECT count(DISTINCT node) AS nodes, count(DISTINCT metric) AS metrics, count(*) AS aggregates FROM quarter_hours;
