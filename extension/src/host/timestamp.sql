-- DuckDB keeps the one branch that fits the type. It reads ISO 8601 itself, which is faster.
CASE
    WHEN typeof(moment) LIKE 'TIMESTAMP%TIME ZONE' OR typeof(moment) LIKE 'TIMESTAMPTZ%'
        THEN make_timestamp(epoch_us(TRY_CAST(moment AS TIMESTAMPTZ)))
    WHEN regexp_matches(typeof(moment), '^(TIMESTAMP|DATE)') THEN TRY_CAST(moment AS TIMESTAMP)
    WHEN typeof(moment) <> 'VARCHAR' AND TRY_CAST(moment AS DOUBLE) IS NOT NULL
        THEN make_timestamp(_harvest_micros(NULL, TRY_CAST(moment AS DOUBLE)))
    ELSE coalesce(
        CASE
            WHEN regexp_full_match(moment::VARCHAR, '\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?Z?)?')
                THEN TRY_CAST(moment::VARCHAR AS TIMESTAMP)
            WHEN regexp_full_match(moment::VARCHAR, '\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?([-+][\d:]+| \w+/[\w/]+)')
                THEN make_timestamp(epoch_us(TRY_CAST(moment::VARCHAR AS TIMESTAMPTZ)))
        END,
        make_timestamp(_harvest_micros(moment::VARCHAR, TRY_CAST(moment::VARCHAR AS DOUBLE)))
    )
END
