-- One row: how much a map says about which socket it is. Entropies are in bits.
-- Reads: audited_sockets, map_patterns, mapped_sockets, usual_shape
CREATE OR REPLACE TABLE work.identifiability AS
WITH totals AS (
    SELECT sum(sockets) AS n, count(*) AS patterns, count_if(sockets = 1) AS singletons FROM map_patterns
),
-- Chao and Shen shrink each share by the coverage. Where every map is unique, theirs is undefined.
shares AS (
    SELECT n, patterns, share, share * nullif(1 - singletons / n, 0) AS covered FROM map_patterns, totals
),
entropies AS (
    SELECT
        ordered_sum(share * log2(1 / share)) AS entropy,
        entropy + any_value((patterns - 1) / (2 * n * ln(2))) AS entropy_miller_madow,
        ordered_sum(covered * log2(1 / covered) / (1 - (1 - covered) ^ n)) AS entropy_chao_shen
    FROM shares
),
socket_keys AS (
    SELECT
        count(*) OVER (PARTITION BY disabled_slices) = 1 AS by_map,
        count(*) OVER (PARTITION BY disabled_slices, lot) = 1 AS by_map_and_lot,
        count(*) OVER (PARTITION BY disabled_slices, rack) = 1 AS by_map_and_rack
    FROM mapped_sockets
),
node_keys AS (
    SELECT
        count(*) OVER (PARTITION BY list(disabled_slices ORDER BY socket)) = 1 AS nodes_ordered,
        count(*) OVER (PARTITION BY list(disabled_slices ORDER BY disabled_slices)) = 1 AS nodes_unordered
    FROM mapped_sockets
    GROUP BY node
),
-- A fixed random renumbering gives each audited socket any of the C(cores, active) core sets.
renumbered AS (
    SELECT (1 - 1 / exp(ln_choose($cores, (SELECT cores FROM usual_shape)))) ^ (nullif(count(*), 0) - 1)
        AS unique_share_after_renumbering
    FROM audited_sockets
)
FROM entropies,
    (SELECT count_if(COLUMNS(*)) AS 'unique_\0' FROM socket_keys),
    (SELECT count_if(COLUMNS(*)) AS 'unique_\0' FROM node_keys),
    renumbered;
