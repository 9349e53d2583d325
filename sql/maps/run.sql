.print Recovering the disable maps
.read maps/socket_days.sql
.read maps/usual_shape.sql
.read maps/day_usage.sql
.read maps/reporting_sockets.sql
.read maps/rack_names.sql
.read maps/racks.sql
.read maps/channel.sql
.read maps/silent_positions.sql
.read maps/trusted_days.sql
.read maps/maps.sql
.read maps/map_cores.sql
