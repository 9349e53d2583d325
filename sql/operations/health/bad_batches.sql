-- One row per widespread signature and lot. A die counts for the node where it was first seen, whose lot is
-- its own. Nodes are the units, since the dies of a node share its workload and its tripwire.
-- Reads: dies, lots, racks, sdc_events
CREATE OR REPLACE TABLE bad_batches AS
WITH spread AS (
    SELECT
        signature, timestamp,
        count(DISTINCT node_id) OVER (PARTITION BY signature ORDER BY timestamp RANGE $batch_window PRECEDING) AS nodes
    FROM sdc_events
),
widespread AS (
    SELECT signature, min(timestamp) AS flagged_at, max(nodes) AS peak_nodes FROM spread WHERE nodes >= $batch_nodes GROUP BY signature
),
homes AS (
    SELECT die_id, min_by(node, valid_from) AS home FROM dies GROUP BY die_id
),
affected AS (
    SELECT DISTINCT signature, coalesce(home, node) AS node FROM sdc_events LEFT JOIN homes USING (die_id)
),
counts AS (
    SELECT
        widespread.*, lot, count(*) AS lot_nodes, count(affected.node) AS affected_in_lot,
        sum(count(*)) OVER fleet::BIGINT AS fleet_nodes, sum(count(affected.node)) OVER fleet::BIGINT AS affected_nodes,
        count(*) OVER fleet AS lot_count
    FROM widespread
    CROSS JOIN (racks JOIN lots USING (rack))
    LEFT JOIN affected ON affected.signature = widespread.signature AND affected.node = racks.node
    GROUP BY widespread.signature, flagged_at, peak_nodes, lot
    WINDOW fleet AS (PARTITION BY widespread.signature)
)
SELECT
    signature, flagged_at, peak_nodes, lot, lot_nodes, affected_nodes, affected_in_lot,
    affected_nodes * lot_nodes / fleet_nodes AS expected_in_lot,
    harvest_stratified_tail(
        strata := [{units: fleet_nodes, marked: lot_nodes, drawn: affected_nodes}], observed := affected_in_lot
    ) AS p_value,
    least(1, p_value * count(*) OVER ()) AS p_familywise,
    CASE
        WHEN lot_count = 1 THEN 'not checked: the fleet has one lot'
        WHEN affected_nodes = 0 THEN 'not checked: the telemetry has none of these nodes'
        WHEN p_familywise <= $batch_alpha THEN 'concentrated in this lot'
        ELSE 'not concentrated in this lot'
    END AS verdict
FROM counts
ORDER BY signature, lot;

COMMENT ON TABLE bad_batches IS 'One row per lot and a signature that appeared on many nodes in a short time.';
COMMENT ON COLUMN bad_batches.signature IS 'The operation and the flipped bits.';
COMMENT ON COLUMN bad_batches.flagged_at IS 'When it first reached batch_nodes nodes within batch_window, in UTC.';
COMMENT ON COLUMN bad_batches.peak_nodes IS 'The most nodes that showed it within one such window.';
COMMENT ON COLUMN bad_batches.lot IS 'The lot, as in lots.';
COMMENT ON COLUMN bad_batches.lot_nodes IS 'The nodes of that lot.';
COMMENT ON COLUMN bad_batches.affected_nodes IS 'The fleet''s nodes whose dies ever showed the signature.';
COMMENT ON COLUMN bad_batches.affected_in_lot IS 'Those in this lot.';
COMMENT ON COLUMN bad_batches.expected_in_lot IS 'How many there would be if the lot did not matter.';
COMMENT ON COLUMN bad_batches.p_value IS 'The exact hypergeometric chance of at least as many.';
COMMENT ON COLUMN bad_batches.p_familywise IS 'The same, with Bonferroni''s correction for the rows of this table.';
COMMENT ON COLUMN bad_batches.verdict IS 'Whether the signature is concentrated in this lot, or why that was not checked.';
