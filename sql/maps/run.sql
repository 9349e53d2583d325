.print Recovering the disable maps
.read maps/socket_days.sql
.read maps/racks.sql
.read maps/maps.sql
.read maps/map_cores.sql
