-- One row an input that the study had: whether this run has it too. Every claim needs the two without a name.
CREATE OR REPLACE TEMP TABLE study_inputs AS
WITH study AS (
    SELECT
        980 AS nodes, 0.9 AS threshold, '22-08' AS thermal_month, 5 AS decimate,
        generate_series(DATE '2020-03-01', DATE '2022-09-01', INTERVAL 1 MONTH)::DATE[] AS months
),
table_days AS (
    SELECT DISTINCT 'daily' AS name, day FROM socket_days
    UNION ALL SELECT DISTINCT 'os_all', day FROM os_days
    UNION ALL SELECT DISTINCT 'cov_all', day FROM node_days
    UNION ALL SELECT DISTINCT 'power_all', day FROM power_days
),
-- The OS table starts two months after the others.
whole_tables AS (
    SELECT name
    FROM table_days, study
    GROUP BY name, months
    HAVING list_sort(list(DISTINCT date_trunc('month', day)::DATE)) = if(name = 'os_all', months[3:], months)
),
-- A few nodes are frozen or change a die in any month, so nine in ten make it the whole fleet.
whole_months AS (
    SELECT year_month
    FROM thermal_pairs, study
    WHERE $thermal_decimate = decimate
    GROUP BY year_month, nodes
    HAVING count(DISTINCT node) > 0.9 * nodes
),
held AS (
    SELECT
        study.*,
        (SELECT list(name) FROM whole_tables) AS tables,
        (SELECT list(year_month) FROM whole_months) AS thermal_months,
        (SELECT count(*) FROM racks WHERE TRY_CAST(node AS INTEGER) BETWEEN 0 AND nodes - 1) AS nodes_present,
        getvariable('audit_period').year_month = thermal_month AS audits_the_month,
        $matrix_month = thermal_month AND thermal_month IN (FROM whole_months) AS pools_the_month
    FROM study
)
SELECT input.name, coalesce(input.present, false) AS present, input.description, place
FROM held, unnest([
    {
        name: NULL, present: 'daily' IN tables AND nodes_present = nodes,
        description: format('daily counts of Marconi100''s {} nodes in all {} months', nodes, len(months))
    },
    {name: NULL, present: $threshold = threshold, description: format('the study''s threshold, {}', threshold)},
    {name: 'os_all', present: 'os_all' IN tables, description: 'the OS''s CPU counts (os_all) for the whole record'},
    {name: 'cov_all', present: 'cov_all' IN tables, description: 'boot times and load (cov_all) for the whole record'},
    {
        name: 'power_all', present: 'power_all' IN tables AND 'cov_all' IN tables,
        description: 'socket power (power_all) and load (cov_all) for the whole record'
    },
    {
        name: 'pooled matrix',
        -- Without the power readings, frozen sockets would count among those behind a given matrix.
        present: pools_the_month OR ($matrix_month = 'given' AND audits_the_month AND 'power_all' IN tables),
        description: 'the raw temperatures of 22-08, or their pooled matrix (pooled_matrix) with power_all'
    },
    {
        name: 'rack matrices', present: pools_the_month,
        description: 'the raw temperatures of 22-08, and no pooled_matrix'
    },
    {
        name: 'temperatures 22-08', present: '22-08' IN thermal_months,
        description: 'the raw temperatures of 22-08, decimated by 5'
    },
    {
        name: 'temperatures 22-02', present: '22-02' IN thermal_months,
        description: 'the raw temperatures of 22-02, decimated by 5'
    },
    {
        name: 'temperatures 21-05', present: '21-05' IN thermal_months,
        description: 'the raw temperatures of 21-05, decimated by 5'
    },
    {
        name: 'grids',
        present: (SELECT max(pairs) FROM thermal_grid_classes WHERE year_month = thermal_month) > 10 * nodes,
        description: 'the raw temperatures of 22-08 as thermal_grid_path'
    },
    {name: 'raw slots', present: false, description: 'single time slots of 22-08, which the daily counts do not keep'}
]) WITH ORDINALITY AS inputs(input, place);

-- The tolerance of a random figure holds from some number of draws on. A smallest p needs exactly that many.
INSERT INTO study_inputs
SELECT
    name,
    if(exactly, value::DOUBLE = draws, value::DOUBLE >= draws),
    format('{} to be {} {}', name, if(exactly, 'exactly', 'at least'), draws),
    (SELECT count(*) FROM study_inputs) + row_number() OVER (ORDER BY name)
FROM (
    VALUES
        ('draws', 100000, true), ('lot_permutations', 4000, true), ('lot_rescans', 2000, false),
        ('overlap_shuffles', 2000, false), ('mixing_steps', 20000, false), ('rhat_steps', 200, false),
        ('sequential_draws', 1000, false), ('pairwise_refits', 2000, false), ('pairwise_simulations', 200, false),
        ('thermal_bootstraps', 2000, false), ('floorplan_shuffles', 4000, false), ('rate_draws', 20000, false),
        ('hazard_draws', 1000, false), ('concordance_partitions', 100, false),
        ('concordance_permutations', 499, false), ('power_draws', 20000, false)
) AS needed(name, draws, exactly)
JOIN duckdb_variables() USING (name);
