-- One row a check.
SELECT
    detector, replace(replace(name, '_', ' '), 'cpus', 'CPUs') AS name, verdict, sentence, evidence,
    CASE WHEN verdict IN ('pass', 'open') THEN 'good' WHEN verdict IN ('flagged', 'closed', 'partly closed') THEN 'warning' ELSE 'unknown' END AS tone
FROM checks
ORDER BY detector, name;
