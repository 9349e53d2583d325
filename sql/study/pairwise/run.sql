.print Fitting the pairwise model
.read study/pairwise/pairwise_answers.sql
.read study/pairwise/pairwise_fits.sql
.read study/pairwise/pairwise_terms.sql
