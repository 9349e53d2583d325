.print Checking that the sampler mixes
.read study/mixing/greedy_maps.sql
.read study/mixing/autocorrelation.sql
.read study/mixing/convergence.sql
.read study/mixing/sequential_null.sql
