-- What both ways in share: loads the extension, reads the parameters and makes the output folder.
.bail on
LOAD './harvest.duckdb_extension';

-- The scripts run in sql/, one level below where the user named the paths.
.cd sql
CREATE TEMP MACRO from_here(path) AS CASE WHEN regexp_matches(path, '^(/|~|\w+://)') THEN path ELSE '../' || path END;

SET VARIABLE data = from_here(coalesce(
    getvariable('data'), error('harvest: name the input first, with -cmd "SET VARIABLE data = ''DIR''"')
));
SET VARIABLE out = from_here(coalesce(getvariable('out'), 'out'));

-- Old tables would mix with new ones.
SET VARIABLE database = (
    SELECT CASE
        WHEN count(*) = 0 THEN $out || '/results.duckdb'
        ELSE error('harvest: the output folder is not empty; delete it, or name another with SET VARIABLE out')
    END
    FROM glob(regexp_replace($out, '([*?\[])', '[\1]', 'g') || '/**')
);

.read parameters.sql
.read ../fleet.sql

-- A partitioned copy of no rows only makes its folder.
COPY (SELECT 0 AS a, 0 AS b LIMIT 0) TO ($out) (PARTITION_BY a);
