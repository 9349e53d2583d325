.print Pooling the thermal correlations
.read study/thermal/given_matrix.sql
.read study/thermal/socket_correlations.sql
.read study/thermal/matrix_month.sql
.read study/thermal/rack_cells.sql
.read study/thermal/thermal_matrix.sql
.read study/thermal/thermal_classes.sql
.read study/thermal/thermal_grid_classes.sql
