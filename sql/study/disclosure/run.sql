.print Auditing what the telemetry discloses
.read study/disclosure/audited_sockets.sql
.read study/disclosure/identifiability.sql
.read study/disclosure/audit_profiles.sql
.read study/disclosure/halving_shares.sql
.read study/disclosure/mitigations.sql
