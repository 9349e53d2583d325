-- The text columns are made here, so a query that leaves them out does not pay for them.
SELECT
    timestamp, node, counter, [{names}][counter + 1] AS name, cpu, value,
    CASE WHEN value IS NOT NULL THEN 'ok' WHEN counter IS NOT NULL THEN 'invalid' ELSE 'malformed' END AS status
FROM _harvest_msr_counters(path, headers, ignore_errors)
