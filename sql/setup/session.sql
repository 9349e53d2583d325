-- What every script may count on once the parameters are declared: the macros, `work` and `run_parameters`.
-- Reads: nothing
.read macros.sql

-- Working tables are written as work.NAME and read as NAME. open.sql puts a file in the place of this database.
ATTACH IF NOT EXISTS ':memory:' AS work;
SET search_path = format('"{}".main,work.main', current_database());

.read setup/declare_parameters.sql

-- One row per variable: its value now, as text, and whether that differs from its default.
CREATE OR REPLACE TEMP VIEW run_parameters AS
SELECT name, now.value, defaults.value AS default_value,
    coalesce(TRY_CAST(now.value AS DOUBLE) <> TRY_CAST(defaults.value AS DOUBLE), now.value <> defaults.value, false) AS is_changed
FROM duckdb_variables() AS now LEFT JOIN default_parameters AS defaults USING (name);
