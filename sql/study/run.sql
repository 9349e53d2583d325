.print Describing the maps
.read study/mapped_sockets.sql
.read study/structure/slice_rates.sql
.read study/structure/map_patterns.sql
.read study/structure/uniformity.sql
.read study/structure/node_overlap.sql
.read study/structure/map_rules.sql

.print Testing the lot boundary
.read study/boundary/lot_stability.sql
.read study/boundary/lot_predictions.sql
.read study/boundary/node_boundary.sql

.print Drawing the curveball null
.read study/curveball/curveball_tests.sql

.print Checking that the sampler mixes
.read study/curveball/greedy_maps.sql
.read study/curveball/autocorrelation.sql
.read study/curveball/convergence.sql
.read study/curveball/sequential_null.sql

.print Fitting the pairwise model
.read study/pairwise/pairwise_answers.sql
.read study/pairwise/pairwise_fits.sql
.read study/pairwise/pairwise_terms.sql

.print Auditing what the telemetry discloses
.read study/audit_period.sql
.read study/month_sockets.sql
.read study/disclosure/audited_sockets.sql
.read study/disclosure/identifiability.sql
.read study/disclosure/audit_profiles.sql
.read study/disclosure/halving_shares.sql
.read study/disclosure/mitigations.sql

.print Pooling the thermal correlations
.read study/thermal/helpers.sql
.read study/thermal/given_matrix.sql
.read study/thermal/socket_correlations.sql
.read study/thermal/rack_cells.sql
.read study/thermal/thermal_matrix.sql
.read study/thermal/thermal_classes.sql
.read study/thermal/thermal_grid_classes.sql

.print Scoring floorplans
.read study/thermal/slice_similarity.sql
.read study/thermal/slice_orderings.sql
.read study/thermal/layout_distances.sql
.read study/thermal/floorplan_intervals.sql
.read study/thermal/floorplan_scores.sql

.read study/study_figures.sql
.read study/study_skips.sql
