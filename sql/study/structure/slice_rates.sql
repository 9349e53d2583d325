-- One row per lot and slice.
-- Reads: sockets_by_lot
CREATE OR REPLACE TABLE slice_rates AS
WITH counted AS (
    SELECT
        lot, slice::INTEGER AS slice, count(*) AS sockets,
        count_if(list_contains(disabled_slices, slice))::BIGINT AS disabled
    FROM sockets_by_lot, range(die_slice_count()) AS slices(slice)
    GROUP BY ALL
)
SELECT *, disabled / sockets AS rate, unnest(harvest_binomial_limits(disabled, sockets))
FROM counted
ORDER BY lot <> 'all', lot, slice;

COMMENT ON TABLE slice_rates IS 'One row per lot and slice: how often the slice is disabled.';
COMMENT ON COLUMN slice_rates.lot IS 'The lot, or all for the whole fleet.';
COMMENT ON COLUMN slice_rates.slice IS 'The slice, from 0.';
COMMENT ON COLUMN slice_rates.sockets IS 'The sockets with a map.';
COMMENT ON COLUMN slice_rates.disabled IS 'Those that lack the slice.';
COMMENT ON COLUMN slice_rates.rate IS 'disabled over sockets.';
COMMENT ON COLUMN slice_rates.low IS 'The lower exact 95% limit of the rate, if sockets are independent.';
COMMENT ON COLUMN slice_rates.high IS 'The upper limit.';
