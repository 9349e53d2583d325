WITH _harvest_rows AS NOT MATERIALIZED (
    SELECT *,
        _harvest_table_sampling(
            epoch_us(cadence::INTERVAL), epoch_us(grid::INTERVAL), decimate::DOUBLE, min_rows::DOUBLE
        ) AS _sampling
    FROM _harvest_sensor_rows(source, {options})
),
-- A wide table's rows are folded as they come. A node for which that fails gets a plan for a second pass.
_harvest_first_pass AS MATERIALIZED (
    SELECT node, _harvest_node_pairs(micros, numbers, fields, _harvest_host_settings(true), _sampling, NULL) AS outcome
    FROM _harvest_rows
    GROUP BY node
),
-- Without a plan to join, DuckDB does not read the source again.
_harvest_second_pass AS (
    SELECT node, _harvest_node_pairs(micros, numbers, fields, _harvest_host_settings(true), _sampling, plan) AS outcome
    FROM _harvest_rows JOIN (SELECT node, outcome.plan AS plan FROM _harvest_first_pass WHERE outcome.plan IS NOT NULL) USING (node)
    GROUP BY node
),
_harvest_sockets AS (
    SELECT node, unnest(outcome.sockets, recursive := true) FROM (FROM _harvest_first_pass UNION ALL FROM _harvest_second_pass)
),
_harvest_sorted AS (
    FROM _harvest_sockets
    WHERE CASE WHEN conflict IS NULL THEN true ELSE error(format(
        'harvest_reading_corr: {} gives node {}, {}; remove one of them', source::VARCHAR, node::VARCHAR, conflict
    )) END
    UNION ALL BY NAME
    SELECT NULL AS node FROM _harvest_first_pass HAVING {no_sensors}
    ORDER BY month, node, socket
)
SELECT strftime(month, '%y-%m') AS year_month, node, socket, unnest(cores_a) AS core_a, unnest(cores_b) AS core_b,
    unnest(correlations) AS r, n_rows, status
FROM _harvest_sorted
