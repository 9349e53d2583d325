-- One row per fact about the run. The files of one input are counted, not listed.
SELECT kind, name,
    CASE WHEN count(*) = 1 THEN min(value) ELSE format('{} files in {}', count(*), min(parse_dirpath(value))) END AS value
FROM provenance
GROUP BY kind, name
ORDER BY kind = 'parameter', kind, name;
