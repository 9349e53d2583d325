-- One row a clean socket-day, with the socket's clean day before it.
CREATE OR REPLACE TEMP TABLE clean_steps AS
FROM _harvest_clean_steps('socket_days');
