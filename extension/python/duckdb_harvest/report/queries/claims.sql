-- One row per published figure, those that do not match first.
SELECT claim, published, computed, tolerance, status, note, script
FROM (SELECT *, rowid AS place FROM claims UNION ALL BY NAME SELECT NULL::VARCHAR AS script WHERE false)
ORDER BY list_position(['differs', 'changed', 'reproduced'], status), place;
