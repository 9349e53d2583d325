-- One row per lot and slice, with the lengths of its error bar.
SELECT lot, slice, sockets, rate, rate - low AS below, high - rate AS above
FROM slice_rates
WHERE lot <> 'all' AND sockets > 0
ORDER BY lot, slice;
