-- What is new since the last call of `harvest watch`. Read it after the stages up to lifecycle.
.read watch/fleet_day.sql
.read watch/findings.sql
.read watch/earlier_log.sql
.read watch/changes.sql
.read watch/incident_log.sql
.read watch/news.sql
.read watch/metrics.sql
