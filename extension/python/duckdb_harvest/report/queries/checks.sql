-- One row per check. An OS that disagrees with the maps most of the time is a verdict of its own.
SELECT name, sentence, inflected(evidence) AS evidence,
    CASE
        WHEN name = 'collector_faults' AND verdict = 'flagged'
            AND EXISTS (FROM lifecycle_figures WHERE figure = 'os_samples_whole_percent_compute_nodes' AND value < 50)
        THEN 'misfit'
        ELSE verdict
    END AS verdict
FROM checks
-- These two are about sensors.
WHERE NOT (is_stated() AND name IN ('partial_ingestion', 'compact_renumbering'))
ORDER BY detector, name;
