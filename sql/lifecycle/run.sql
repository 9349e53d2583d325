.print Following the dies
.read lifecycle/transitions.sql
.read lifecycle/die_links.sql
.read lifecycle/dies.sql
.read lifecycle/short_days.sql
.read lifecycle/guard_episodes.sql
.read lifecycle/episodes.sql
.read lifecycle/silences.sql
.read lifecycle/incidents.sql
.read lifecycle/watchlist.sql
.read present/run.sql
