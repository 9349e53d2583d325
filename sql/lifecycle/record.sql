-- The tables that an operator reads. They need maps/, but no lots.
.read lifecycle/helpers.sql
.read lifecycle/clean_steps.sql
.read lifecycle/stays.sql
.read lifecycle/steady_sockets.sql
.read lifecycle/boot_days.sql
.read lifecycle/reboot_intervals.sql
.read lifecycle/transitions.sql
.read lifecycle/die_links.sql
.read lifecycle/dies.sql
.read lifecycle/irregular_days.sql
.read lifecycle/fading_days.sql
.read lifecycle/os_departures.sql
.read lifecycle/guard_episodes.sql
.read lifecycle/episodes.sql
.read lifecycle/incidents.sql
.read lifecycle/watchlist.sql
