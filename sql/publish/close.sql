.read publish/provenance.sql
CHECKPOINT results;
