-- One row per sample. Each label becomes a column.
SELECT * EXCLUDE (_harvest_sample), (_harvest_sample[1] ->> '$')::DOUBLE AS timestamp, (_harvest_sample[2] ->> '$')::DOUBLE AS value
FROM (
    SELECT unnest(series.metric), unnest(series."values"::JSON[][]) AS _harvest_sample{extras}
    FROM (SELECT unnest(data.result) AS series{extras} FROM ({answers}))
)
