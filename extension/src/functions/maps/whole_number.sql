-- An INTEGER, or NULL where a plain cast would fail or round. Whole types skip the test.
CASE
    WHEN typeof(number) SIMILAR TO 'U?(TINYINT|SMALLINT|INTEGER|BIGINT)' OR TRY_CAST(number AS DOUBLE) % 1 = 0
        THEN TRY_CAST(number AS INTEGER)
END
