.print Testing maps against replacement
.read study/survival/lifetimes.sql
.read study/survival/hazard_subjects.sql
.read study/survival/hazard_figures.sql
.read study/survival/concordance_figures.sql
