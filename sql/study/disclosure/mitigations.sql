-- One row per mitigation, setting, window length and reader: the share of maps that can still be read off.
-- Reads: audit_profiles, halving_shares, map_patterns, usual_shape
CREATE OR REPLACE TABLE mitigations AS
WITH settings AS (
    SELECT mitigation, setting, window_days, reader
    FROM unnest(['delete samples', 'delete runs', 'delete timestamps']) AS kinds(mitigation),
        unnest($audit_deleted_shares) AS shares(setting),
        halving_shares
    UNION ALL
    SELECT 'keep slots', setting, window_days, reader FROM unnest($audit_kept_slots) AS slots(setting), halving_shares
    UNION ALL
    SELECT 'delete samples to halve', share, window_days, reader FROM halving_shares
),
-- A map survives if none of its cores, or slices, vanishes. Each case gives the chance of that for n samples.
chances AS (
    SELECT
        mitigation, setting, window_days, reader, windows,
        window_days * usual.samples AS slots,
        least(window_days * setting, slots) AS kept,
        list_product(CASE mitigation
            WHEN 'delete runs' THEN list_transform(totals, lambda n:
                1 - setting * greatest(1 - (1 - setting) / (setting * $audit_run_length), 0) ^ (n - 1))
            -- Cores vanish together, so the rarest one bounds the chance.
            WHEN 'delete timestamps' THEN [1 - setting ^ list_min(totals)]
            WHEN 'keep slots' THEN list_transform(totals, lambda n:
                if(n > slots - kept, 1, 1 - exp(ln_choose(slots - kept, n) - ln_choose(slots, n))))
            ELSE list_transform(totals, lambda n: 1 - setting ^ n)
        END) AS chance
    FROM settings JOIN audit_profiles USING (window_days, reader) CROSS JOIN usual_shape AS usual
    -- The cores of a slice share their slots, so under these two pooling them adds nothing.
    WHERE reader = 'core' OR mitigation NOT IN ('delete timestamps', 'keep slots')
),
thinned AS (
    SELECT
        mitigation, setting, window_days, reader, sum(windows)::BIGINT AS windows,
        ordered_sum(windows * chance) / sum(windows) AS recovery
    FROM chances
    GROUP BY mitigation, setting, window_days, reader
),
-- These leave no silent position, so a reader can only guess the commonest map.
closed AS (
    SELECT mitigation, 'guess' AS reader, max(share) AS recovery
    FROM unnest(['aggregate by socket', 'renumber survivors', 'renumber at random']) AS kinds(mitigation), map_patterns
    GROUP BY mitigation
)
FROM (FROM thinned UNION ALL BY NAME FROM closed)
ORDER BY mitigation, setting, window_days, reader;

COMMENT ON TABLE mitigations IS
    'One row per way of altering telemetry before release, with a setting and a reader: what still leaks.';
COMMENT ON COLUMN mitigations.mitigation IS
    'What is done to the samples. For delete timestamps, recovery is an upper bound.';
COMMENT ON COLUMN mitigations.setting IS
    'The share of samples deleted or, for keep slots, the time slots kept per day.';
COMMENT ON COLUMN mitigations.window_days IS 'The consecutive days that the reader pools.';
COMMENT ON COLUMN mitigations.reader IS
    'core looks for silent cores, slice for silent slices; guess names the commonest map.';
COMMENT ON COLUMN mitigations.windows IS
    'The socket-windows of the audited month that show their socket''s true core set.';
COMMENT ON COLUMN mitigations.recovery IS 'The expected share of them whose map the reader gets exactly right.';
