.print Testing maps against power
.read study/power/frozen_power.sql
.read study/power/power_cells.sql
.read study/power/power_figures.sql
