-- One file per die in the ledger: where it has been, its faulty cores, and every event.
-- CSV without header or quotes writes the text as it is.
-- Reads: core_ledger, dies, sdc_events
COPY (
    WITH cores AS (
        SELECT die_id, list(core_ledger ORDER BY core) AS cores FROM core_ledger GROUP BY die_id
    ),
    histories AS (
        SELECT die_id, list(dies ORDER BY valid_from) AS history FROM dies GROUP BY die_id
    ),
    events AS (
        SELECT die_id, list(sdc_events ORDER BY event) AS events FROM sdc_events GROUP BY die_id
    )
    SELECT
        replace(die_id, '/', '_') AS die,
        json_pretty(json_object('format_version', 1, 'die_id', die_id, 'history', history, 'cores', cores, 'events', events))
    FROM cores JOIN histories USING (die_id) JOIN events USING (die_id)
) TO ($files || '/evidence') (
    FORMAT csv, HEADER false, QUOTE '', PARTITION_BY (die), FILENAME_PATTERN 'evidence_{i}', FILE_EXTENSION 'json'
);
