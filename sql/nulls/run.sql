.print Testing maps against replacement and power
.read nulls/helpers.sql
.read nulls/lifetimes.sql
.read nulls/cohorts.sql
.read nulls/hazard_figures.sql
.read nulls/concordance_figures.sql
.read nulls/frozen_power.sql
.read nulls/power_cells.sql
.read nulls/power_figures.sql
.read nulls/null_figures.sql
