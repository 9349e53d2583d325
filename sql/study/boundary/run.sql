.print Testing the lot boundary
.read study/boundary/lot_stability.sql
.read study/boundary/lot_predictions.sql
.read study/boundary/node_boundary.sql
