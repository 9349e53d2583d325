.read present/current_sockets.sql
.read present/same_map_dies.sql
.read present/numberings.sql
.read present/cpu_map.sql
