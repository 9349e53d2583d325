.read publish/provenance.sql

-- Now rather than at exit, so that a full disk fails the run. It has nothing to print.
.mode trash
CHECKPOINT work;
CHECKPOINT results;
.mode duckbox
