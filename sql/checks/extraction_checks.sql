-- One row each for detectors 1 and 2: was every core's metric extracted, and are the cores' numbers physical?
-- Reads: archive_months, channel, silent_positions
CREATE OR REPLACE TABLE work.extraction_checks AS
WITH silences AS (
    SELECT count(DISTINCT day) AS days, bool_or(partial) AS partial,
        array_to_string(list(DISTINCT strftime(day, '%Y-%m') ORDER BY strftime(day, '%Y-%m')), ', ') AS months,
        first(format('on {}, socket {} has no sample at positions {}', day, socket, silent) ORDER BY day, socket) AS example,
        format('{} day(s) in {}; {}', days, months, example) AS found
    FROM (FROM silent_positions QUALIFY partial = bool_or(partial) OVER ())
),
skips AS (
    SELECT string_agg(year_month, ', ' ORDER BY year_month) AS skipped FROM archive_months WHERE status = 'skipped'
)
SELECT 1 AS detector, 'partial_ingestion' AS name,
    CASE WHEN partial OR skipped IS NOT NULL THEN 'flagged' WHEN days > 0 THEN 'undecidable' ELSE 'pass' END AS verdict,
    coalesce(
        nullif(concat_ws('; ', 'skipped as incomplete: ' || skipped, found), ''),
        'no day on which a position is silent on every node while sockets lack cores'
    ) AS evidence,
    CASE verdict
        WHEN 'pass' THEN 'No metric is missing from the count tables.'
        WHEN 'undecidable' THEN 'So few sockets use these positions that a missing metric looks like a lost core.'
        ELSE 'Metrics are missing and would read as disabled cores, so extract these months again. '
            || 'The socket-days that lack them give no map and no transition.'
    END AS sentence
FROM silences, skips
UNION ALL
SELECT 2, 'compact_renumbering', if(state = 'open' AND renumbered > 0, 'partly closed', state),
    format(
        'of {} socket(s), {} show gaps between their cores on a clean day and {} show none ({:.1f} expected by chance)',
        sockets, gapped, gapless, gapless_by_chance
    ),
    CASE
        WHEN state = 'open' AND renumbered > 0 THEN format(
            'The collector appears to number the cores of {} socket(s) compactly, at least for a time; those days are left out.',
            renumbered
        )
        WHEN state = 'open' THEN 'The collector keeps the cores'' physical numbers, so silent sensors are disabled cores.'
        WHEN state = 'closed'
            THEN 'The collector numbers the cores compactly, so nothing can be said about which are disabled.'
        WHEN gapless = 0 THEN 'No socket has a clean day, so the numbering cannot be judged; see the status in maps.'
        ELSE 'Too few sockets have a clean day to tell renumbering from chance, so no map is given.'
    END
FROM channel;
