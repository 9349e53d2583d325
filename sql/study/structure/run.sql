.print Describing the maps
.read study/structure/slice_rates.sql
.read study/structure/map_patterns.sql
.read study/structure/uniformity.sql
.read study/structure/node_overlap.sql
.read study/structure/map_rules.sql
