-- One row per month, socket and pair of cores with a correlation. A node is left out of a month in which
-- one of its sockets showed the cores of two dies, or renumbered cores, which have no positions to pool by.
-- Reads: mapped_sockets, month_sockets, racks, thermal_pairs
CREATE OR REPLACE VIEW work.two_die_months AS
SELECT year_month, node FROM month_sockets WHERE mixes_positions;

CREATE OR REPLACE VIEW work.socket_correlations AS
SELECT year_month, rack, node, socket, core_a, core_b, r
FROM thermal_pairs
JOIN racks USING (node)
ANTI JOIN two_die_months USING (year_month, node)
WHERE r IS NOT NULL AND EXISTS (FROM mapped_sockets);
