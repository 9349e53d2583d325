.print Collecting the study's figures
.read study/figures/study_figures.sql
.read study/figures/null_figures.sql
.read study/figures/study_record.sql
.read study/figures/study_skips.sql
