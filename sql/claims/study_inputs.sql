-- One row per input that the study had besides the daily counts: whether this run has it too.
-- Reads: audit_period, matrix_month, node_days, os_days, power_days, study_record, thermal_grid_classes, thermal_pairs
CREATE OR REPLACE TABLE work.study_inputs AS
WITH study AS (
    SELECT nodes, months, '22-08' AS thermal_month FROM study_record
),
table_days AS (
    SELECT DISTINCT 'os_all' AS name, day FROM os_days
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
    GROUP BY year_month, nodes
    HAVING count(DISTINCT node) > 0.9 * nodes
),
held AS (
    SELECT
        study.*,
        (SELECT list(name) FROM whole_tables) AS tables,
        (SELECT list(year_month) FROM whole_months) AS thermal_months,
        (SELECT year_month FROM audit_period) = thermal_month AS audits_the_month,
        (FROM matrix_month) = thermal_month AND thermal_month IN (FROM whole_months) AS pools_the_month
    FROM study
)
SELECT input.name, coalesce(input.present, false) AS present, input.description
FROM held, unnest([
    {name: 'os_all', present: 'os_all' IN tables, description: 'the OS''s CPU counts (os_all) for the whole record'},
    {name: 'cov_all', present: 'cov_all' IN tables, description: 'boot times and load (cov_all) for the whole record'},
    {
        name: 'power_all', present: 'power_all' IN tables AND 'cov_all' IN tables,
        description: 'socket power (power_all) and load (cov_all) for the whole record'
    },
    {
        name: 'pooled matrix',
        -- Without the power readings, frozen sockets would count among those behind a given matrix.
        present: pools_the_month OR ((FROM matrix_month) = 'given' AND audits_the_month AND 'power_all' IN tables),
        description: 'the raw temperatures of 22-08, or their pooled matrix (pooled_matrix) with power_all'
    },
    {
        name: 'rack matrices', present: pools_the_month,
        description: 'the raw temperatures of 22-08, and no pooled_matrix'
    },
    {
        name: 'temperatures 22-08', present: '22-08' IN thermal_months,
        description: 'the raw temperatures of 22-08'
    },
    {
        name: 'temperatures 22-02', present: '22-02' IN thermal_months,
        description: 'the raw temperatures of 22-02'
    },
    {
        name: 'temperatures 21-05', present: '21-05' IN thermal_months,
        description: 'the raw temperatures of 21-05'
    },
    {
        name: 'grids',
        present: (SELECT max(pairs) FROM thermal_grid_classes WHERE year_month = thermal_month) > 10 * nodes,
        description: 'the raw temperatures of 22-08 as thermal_grid_path'
    },
    {name: 'raw slots', present: false, description: 'single time slots of 22-08, which the daily counts do not keep'}
]) AS inputs(input);
