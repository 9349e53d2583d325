-- Stops if the daily counts do not fit the fleet's parameters, and says what to set.
.read ingest/fit/suggest.sql
.read ingest/fit/count_misfit.sql
.read ingest/fit/print_misfit.sql
