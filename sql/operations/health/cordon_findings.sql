-- One row per violation. What the site applied is checked; without that, the text that we propose.
-- Reads: applied_cordons, cordons, core_ledger, cpu_sets, logical_cores, numberings
CREATE OR REPLACE TABLE cordon_findings AS
WITH records AS (
    FROM applied_cordons
    UNION ALL
    SELECT node, node_id, since, isolcpus, taskset, taint, slurm IS NOT NULL FROM cordons WHERE $applied IS NULL
),
layers AS (
    SELECT
        *, cpus_in(coalesce(isolcpus, '')) AS isolated, cpus_in(coalesce(taskset, '')) AS allowed,
        -- Only the maps say which CPUs make a core.
        CASE WHEN bmc_cpus IS NOT NULL THEN list_sort(list_distinct([cpu // $threads_per_core FOR cpu IN isolated])) END AS numbers
    FROM records LEFT JOIN cpu_sets USING (node_id)
),
between_layers AS (
    SELECT node_id, unnest([
        ('taskset allows an isolated CPU', cpu_list(list_intersect(isolated, allowed))),
        ('CPUs are in neither list', cpu_list(cores_without(coalesce(online_cpus, bmc_cpus), isolated || allowed))),
        ('a core is isolated in part', cpu_list(cores_without(cpus_of(numbers), isolated))),
        ('the taint differs from isolcpus', CASE
            WHEN len(isolated) = 0 THEN taint || ' with no CPU isolated'
            WHEN taint IS DISTINCT FROM taint_for(numbers) THEN coalesce(taint, 'none') || ' for ' || taint_for(numbers)
        END),
        ('the node is not drained', CASE WHEN NOT drained THEN 'Slurm may still use ' || cpu_list(isolated) END),
        ('the BMC shows no such CPUs', CASE WHEN bmc_cpus IS NOT NULL THEN cpu_list(cores_without(isolated || allowed, bmc_cpus)) END),
        ('the OS and the BMC count different CPUs', CASE WHEN os_cpus <> len(bmc_cpus)
            THEN format('{} against {}', os_cpus, len(bmc_cpus)) END),
        ('not checked against the BMC', CASE WHEN bmc_cpus IS NULL THEN 'the maps do not give the CPU numbers of this node' END)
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
    JOIN logical_cores AS now ON now.node = layers.node AND now.as_of = 'infinity' AND now.number = was.number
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
    SELECT confirmed.node::VARCHAR, 'a confirmed core came back', format('{} was silent until {}', name, max(valid_to))
    FROM confirmed JOIN numberings USING (die_id)
    WHERE valid_to >= confirmed_at::DATE AND NOT list_contains(cores, core) AND valid_to < seen_on
    GROUP BY confirmed.node, name
)
FROM (FROM between_layers UNION ALL FROM renumbered UNION ALL FROM exposed UNION ALL FROM returned)
WHERE detail IS NOT NULL
ORDER BY ALL;

COMMENT ON TABLE cordon_findings IS 'One row per way in which the cordon layers disagree with each other, the ledger or the BMC.';
COMMENT ON COLUMN cordon_findings.node_id IS 'The node, as text.';
COMMENT ON COLUMN cordon_findings.finding IS 'What is wrong.';
COMMENT ON COLUMN cordon_findings.detail IS 'The CPUs or cores concerned.';
