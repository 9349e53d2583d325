.print Comparing the results with the published study
.read claims/published.sql
.read claims/study_inputs.sql
.read claims/changed_parameters.sql
.read claims/computed_figures.sql
.read claims/claims.sql
