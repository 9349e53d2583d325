.print Finding the procurement lots
.read lots/scanned_slices.sql
.read lots/scan_blocks.sql
.read lots/lot_scan.sql
.read lots/lot_boundary.sql
.read lots/rack_folds.sql
.read lots/lot_counts.sql
.read lots/lots.sql
