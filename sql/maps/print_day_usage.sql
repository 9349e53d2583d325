-- Tells the user how much of the input the results rest on.
-- Reads: day_usage
.mode list
.headers off
SELECT concat(
    format(
        'Used {:,} of {:,} socket-days ({:.1f}%)', coalesce(sum(socket_days) FILTER (verdict = 'clean'), 0)::BIGINT,
        coalesce(sum(socket_days), 0)::BIGINT, coalesce(100 * sum(share) FILTER (verdict = 'clean'), 0)
    ),
    '; left out: ' || string_agg(format('{:,} {}', socket_days, verdict), ', ' ORDER BY socket_days DESC, verdict)
        FILTER (verdict <> 'clean')
)
FROM day_usage;
.headers on
.mode duckbox
