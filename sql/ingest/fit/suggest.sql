-- Suggests a fleet file from the view `presence`.
.read ingest/fit/seen_patterns.sql
.read ingest/fit/seen_shape.sql
.read ingest/fit/suggestion.sql
