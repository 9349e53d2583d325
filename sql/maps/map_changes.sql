-- One row per change of a socket's map between successive clean days, with its class.
-- Reads: socket_days, stays
CREATE OR REPLACE TEMP VIEW days_of_changing_nodes AS
FROM socket_days SEMI JOIN (FROM stays WHERE day_before IS NOT NULL) USING (node);
CREATE OR REPLACE TEMP TABLE changing_steps AS FROM _harvest_clean_steps('days_of_changing_nodes');

CREATE OR REPLACE TABLE work.map_changes AS
SELECT *, is_steady(day_after) AS steady FROM _harvest_classify_steps('changing_steps', $slice_cores);
