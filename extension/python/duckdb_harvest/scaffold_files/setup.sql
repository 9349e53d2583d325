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

-- What was set with -cmd wins over the defaults and fleet.sql. SQL cannot loop over variables, so this writes a script.
CREATE TEMP TABLE given_variables AS FROM duckdb_variables();
.read macros.sql
COPY (
    SELECT unnest([
        string_agg(format('RESET VARIABLE "{}";', replace(name, '"', '""')), chr(10)),
        '.read parameters.sql',
        '.read ../fleet.sql',
        string_agg(set_statement(name, value, type), chr(10))
    ])
    FROM given_variables
) TO 'setup/given_variables.tmp' (FORMAT csv, HEADER false, QUOTE '', ESCAPE '');
.read setup/given_variables.tmp
SET VARIABLE out = (
    SELECT if(value = $out, value, error('harvest: another run started in this folder at the same instant; try again'))
    FROM given_variables
    WHERE name = 'out'
);
.read setup/check_names.sql
.read setup/check_values.sql

-- A partitioned copy of no rows only makes its folder.
COPY (SELECT 0 AS a, 0 AS b LIMIT 0) TO ($out) (PARTITION_BY a);
