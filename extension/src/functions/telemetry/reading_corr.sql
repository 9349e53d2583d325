WITH _harvest_timed AS (
    SELECT node, socket, core, reading.value, epoch_us(reading.timestamp) AS micros,
        date_trunc('month', make_timestamp(micros))::TIMESTAMP AS month,
        (micros - epoch_us(month)) // CASE
            WHEN epoch_us(coalesce(grid::INTERVAL, cadence::INTERVAL)) >= 1000
                AND decimate >= 1 AND decimate % 1 = 0 AND min_rows >= 0
                THEN epoch_us(coalesce(grid::INTERVAL, cadence::INTERVAL))
            ELSE error(
                'harvest_reading_corr: cadence and grid must be intervals of at least 1 millisecond, '
                || 'decimate a whole number from 1, and min_rows at least 0'
            )
        END AS slot
    FROM harvest_readings(source, pattern, node_column, timestamp_column, sensor_column, value_column) AS reading
),
-- A slot holds its first reading, or with a grid the mean. Decimals add up alike in any order.
_harvest_cells AS (
    SELECT month, node, socket, slot, core,
        CASE WHEN grid IS NULL THEN min({'micros': micros, 'value': value}).value ELSE avg(value::DECIMAL(38, 18)) END AS value
    FROM _harvest_timed
    WHERE slot % decimate::BIGINT = 0
    GROUP BY month, node, socket, slot, core
),
_harvest_slots AS (
    SELECT month, node, socket, slot, list_sort(list({'core': core, 'value': value})) AS cells
    FROM _harvest_cells
    GROUP BY month, node, socket, slot
),
_harvest_core_sets AS (
    SELECT month, node, socket, [cell.core FOR cell IN cells] AS cores, count(*) AS n_rows,
        _harvest_residuals([cell.value FOR cell IN cells], min_rows::UBIGINT ORDER BY slot) AS residuals
    FROM _harvest_slots
    GROUP BY month, node, socket, cores
    QUALIFY row_number() OVER (PARTITION BY month, node, socket ORDER BY n_rows DESC, len(cores) DESC, cores) = 1
),
_harvest_pairs AS (
    SELECT month, node, socket, n_rows, residuals.status, unnest(residuals.r) AS r,
        unnest(CASE WHEN len(cores) < 2 THEN [NULL] ELSE flatten([[[a, b] FOR b IN cores IF a < b] FOR a IN cores]) END) AS pair
    FROM _harvest_core_sets
)
SELECT strftime(month, '%y-%m') AS year_month, node, socket, pair[1] AS core_a, pair[2] AS core_b, r, n_rows, status
FROM _harvest_pairs
ORDER BY month, node, socket, core_a, core_b
