-- harvest_socket_days. What is full is known only once the cadence is, so the few days on which some cores are
-- full and others are not take a second look at the source.
WITH _harvest_all_days AS MATERIALIZED (
    SELECT *, _harvest_cutoff(threshold::DOUBLE, expected_n) AS cutoff
    FROM _harvest_socket_days(
        'harvest_socket_days', source, threshold, cores, active, slice_cores, samples_per_day, unobserved
    )
),
_harvest_recounts AS (
    SELECT days.node, days.socket, days.day, count(*) FILTER (_harvest_whole_number(n) > cutoff) AS recounted
    FROM _harvest_counts(source) AS counts
    JOIN _harvest_all_days AS days
        ON days.node = counts.node AND days.socket = counts.socket
            AND days.day = make_timestamp(_harvest_utc_micros(counts.day))::DATE
    WHERE min_n <= cutoff AND cutoff < max_n
    GROUP BY ALL
)
SELECT
    node, socket, day, n_cores, coalesce(recounted, if(min_n > cutoff, n_cores, 0))::INTEGER AS n_full,
    days.* EXCLUDE (node, socket, day, n_cores, cutoff)
FROM _harvest_all_days AS days LEFT JOIN _harvest_recounts USING (node, socket, day)
