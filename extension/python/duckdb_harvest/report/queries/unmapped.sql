-- One row a reason for which sockets have no map, without each socket's particulars.
SELECT if(status LIKE 'doubtful%', replace(status_code, '_', ' '), split_part(status, ':', 1)) AS reason, count(*) AS sockets
FROM maps
WHERE pattern IS NULL
GROUP BY reason
ORDER BY sockets DESC, reason;
