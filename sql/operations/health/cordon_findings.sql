CREATE OR REPLACE TEMP MACRO cpus_in(text) AS list_sort(list_distinct(flatten([
    generate_series(split_part(span, '-', 1)::BIGINT, split_part(span, '-', -1)::BIGINT)
    FOR span IN regexp_extract_all(coalesce(text, ''), '\d+(-\d+)?')
])));

CREATE OR REPLACE TEMP MACRO without(items, others) AS [item FOR item IN items IF NOT list_contains(others, item)];

-- One row a violation. What the site applied is checked; without that, the text that we propose.
CREATE OR REPLACE TABLE cordon_findings AS
WITH records AS (
    FROM applied_cordons
    UNION ALL
    SELECT node, node::VARCHAR, since, isolcpus, taskset, taint, slurm IS NOT NULL FROM cordons WHERE $applied IS NULL
),
bmc AS (
    SELECT node, cpus_of(list(number)) AS bmc_cpus, max(os_cpus) AS os_cpus FROM cores_now WHERE number IS NOT NULL GROUP BY node
),
layers AS (
    SELECT
        *, cpus_in(isolcpus) AS isolated, cpus_in(taskset) AS allowed,
        list_sort(list_distinct([cpu // $threads_per_core FOR cpu IN isolated])) AS numbers
    FROM records LEFT JOIN bmc USING (node)
),
between_layers AS (
    SELECT node_id, unnest([
        ('taskset allows an isolated CPU', cpu_list(list_sort(list_intersect(isolated, allowed)))),
        ('CPUs are in neither list', cpu_list(without(bmc_cpus, isolated || allowed))),
        ('a core is isolated in part', cpu_list(without(cpus_of(numbers), isolated))),
        ('the taint differs from isolcpus', CASE WHEN len(numbers) > 0 AND taint IS DISTINCT FROM taint_for(numbers)
            THEN coalesce(taint, 'none') || ' for ' || taint_for(numbers)
            WHEN len(numbers) = 0 THEN taint || ' with no CPU isolated' END),
        ('the node is not drained', CASE WHEN NOT drained THEN 'Slurm may still use ' || cpu_list(isolated) END),
        ('the BMC shows no such CPUs', CASE WHEN bmc_cpus IS NOT NULL
            THEN cpu_list(without(list_sort(list_distinct(isolated || allowed)), bmc_cpus)) END),
        ('the OS and the BMC count different CPUs', CASE WHEN os_cpus <> len(bmc_cpus)
            THEN format('{} against {}', os_cpus, len(bmc_cpus)) END),
        ('not checked against the BMC', CASE WHEN bmc_cpus IS NULL THEN 'the node has no known numbering' END)
    ]::STRUCT(finding VARCHAR, detail VARCHAR)[], recursive := true)
    FROM layers
    WHERE coalesce(isolcpus, taskset, taint) IS NOT NULL
),
renumbered AS (
    SELECT
        node_id, 'a logical number now names another core' AS finding,
        format('CPUs {} were core {} of die {}, and are core {} of die {}', cpu_list(cpus_of([now.number])), was.core, was.die_id, now.core, now.die_id)
    FROM layers
    JOIN logical_cores AS was ON was.node = layers.node AND was.as_of = since AND list_contains(numbers, was.number)
    JOIN cores_now AS now ON now.node = layers.node AND now.number = was.number
    WHERE (was.die_id, was.core) <> (now.die_id, now.core)
),
confirmed AS (
    SELECT *, format('core {} of die {}', core, die_id) AS name FROM core_ledger WHERE state = 'confirmed' AND whereabouts = 'in service'
),
exposed AS (
    SELECT confirmed.node::VARCHAR, 'a confirmed core is not isolated', name || coalesce(', CPUs ' || cpus, '')
    FROM confirmed LEFT JOIN layers USING (node)
    WHERE cpus IS NULL OR NOT coalesce(list_has_all(isolated, cpus_in(cpus)), false)
),
returned AS (
    SELECT confirmed.node::VARCHAR, 'a confirmed core came back', format('{} was silent until {}', name, max(day))
    FROM confirmed JOIN numberings USING (die_id)
    WHERE day >= confirmed_at::DATE AND NOT list_contains(cores, core)
    GROUP BY confirmed.node, name
)
FROM (FROM between_layers UNION ALL FROM renumbered UNION ALL FROM exposed UNION ALL FROM returned)
WHERE detail IS NOT NULL
ORDER BY ALL;

COMMENT ON TABLE cordon_findings IS 'One row a way in which the cordon layers disagree with each other, the ledger or the BMC.';
COMMENT ON COLUMN cordon_findings.node_id IS 'The node, as text.';
COMMENT ON COLUMN cordon_findings.finding IS 'What is wrong.';
COMMENT ON COLUMN cordon_findings.detail IS 'The CPUs or cores concerned.';
