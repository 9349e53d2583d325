-- Shows the warning, if there is one.
-- Reads: misfit
.mode list
.headers off
FROM misfit;
.headers on
.mode duckbox
