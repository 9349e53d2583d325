-- One row per trouble that is planted in the demo fleet, and node. It lasts from `since` until `until`.
-- The analyses never see this table.
-- Reads: planted_days
CREATE OR REPLACE TABLE work.planted_troubles AS
WITH troubles(trouble, nodes, socket, nth_core, since_share, until_share) AS (VALUES
    -- One on a socket that loses a core, one whose socket tags swap, and one on a die that is replaced.
    ('faulty core', [3], 1, 6, 0, 1),
    ('faulty core', [7, 12], 0, 6, 0, 1),
    ('bad batch', [0, 1, 8, 10, 11, 13], 0, 6, 0, 1),
    ('drifting core', [2], 0, 1, 0.5, 1),
    ('lazy node', [5, 6], NULL, NULL, 0, 1),
    ('meter at 0 W', [9], NULL, NULL, 0, 1),
    ('hung node', [4], NULL, NULL, 0.87, 0.95),
    -- One in the training period, and one after it.
    ('heat wave', [NULL], NULL, NULL, 0.35, 0.45),
    ('heat wave', [NULL], NULL, NULL, 0.85, 0.95)
)
SELECT
    trouble, node, socket, die, active_cores[nth_core] AS core,
    $demo_start + to_seconds(86400 * $demo_days * since_share) AS since,
    $demo_start + to_seconds(86400 * $demo_days * until_share) AS until
FROM (SELECT *, unnest(nodes) AS node FROM troubles)
LEFT JOIN (FROM planted_days WHERE day = $demo_start) USING (node, socket);
