-- A date, a time or the text of one, as microseconds since 1970 in UTC, whatever the client's time zone.
-- A time without a zone is taken as UTC. NULL if it is no time.
CASE
    WHEN typeof(moment) LIKE 'TIMESTAMP%TIME ZONE' OR typeof(moment) LIKE 'TIMESTAMPTZ%'
        THEN epoch_us(TRY_CAST(moment AS TIMESTAMPTZ))
    WHEN typeof(moment) = 'VARCHAR' AND regexp_matches(moment::VARCHAR, ':\d\d(\.\d+)?\s*([+-]\d|[A-Za-z])')
        THEN epoch_us(TRY_CAST(moment AS TIMESTAMPTZ))
    ELSE epoch_us(TRY_CAST(moment AS TIMESTAMP))
END
