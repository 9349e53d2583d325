-- Unites the sample times of $day in the files $parts into $merged, and writes that day's counts to $counts.
-- Reads: nothing
CREATE OR REPLACE TEMP TABLE day_times AS
SELECT node, socket, core_group, micros, bit_or(listed) AS listed, bit_or(sampled) AS sampled, bit_or(alive) AS alive
FROM read_parquet($parts, union_by_name := true, hive_partitioning := false)
GROUP BY ALL;

COPY (FROM day_times ORDER BY node, socket, core_group, micros) TO ($merged) (FORMAT parquet, COMPRESSION zstd, PARQUET_VERSION v2);

-- A silent sensor keeps a row with n = 0, which shows that its position is observed.
COPY (
    WITH masks AS (
        SELECT node, socket, core_group, listed, sampled, alive, count(*) AS times FROM day_times GROUP BY ALL
    ),
    cores AS (
        SELECT *, 1::UBIGINT << place::UBIGINT AS core_bit FROM masks, range(64) AS places(place)
    )
    SELECT node, socket, (64 * core_group + place)::INTEGER AS core, $day::DATE AS day,
        if(bool_or(alive & core_bit > 0), sum(times) FILTER (sampled & core_bit > 0), 0)::INTEGER AS n,
        true AS complete, NULL::INTEGER[] AS unobserved, true AS from_readings
    FROM cores
    WHERE listed & core_bit > 0
    GROUP BY node, socket, core_group, place
) TO ($counts) (FORMAT parquet);
