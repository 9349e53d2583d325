.print Recovering the disable maps
.read ingest/fleet_fits.sql
.read maps/recorded_days.sql
.read maps/usual_shape.sql
.read maps/day_usage.sql
.read maps/print_day_usage.sql
.read maps/reporting_sockets.sql
.read maps/rack_names.sql
.read maps/racks.sql
.read maps/channel.sql
.read maps/socket_days.sql
.read maps/maps.sql
.read maps/map_cores.sql
.read maps/clean_runs.sql
.read maps/stays.sql
.read maps/map_changes.sql
