-- Suggests a fleet file from the view `presence`.
.read suggest/seen_patterns.sql
.read suggest/seen_shape.sql
.read suggest/suggestion.sql
