.print Scoring floorplans
.read study/floorplan/slice_similarity.sql
.read study/floorplan/slice_orderings.sql
.read study/floorplan/layout_distances.sql
.read study/floorplan/floorplan_intervals.sql
.read study/floorplan/floorplan_scores.sql
