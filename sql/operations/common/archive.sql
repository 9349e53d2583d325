-- One row a sample of the archive's IPMI metrics that match a name or a glob.
CREATE OR REPLACE TEMP MACRO archive_samples(names) AS TABLE
SELECT node, metric, timestamp::TIMESTAMP AS timestamp, value::DOUBLE AS value
FROM harvest_read(
    getvariable('data'), names, plugins := 'ipmi_pub', node_type := getvariable('node_type'),
    start := getvariable('start'), stop := getvariable('stop')
)
WHERE is_wanted(node, NULL);
