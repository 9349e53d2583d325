-- One row per node with a confirmed core that is, or may be, in service.
-- One uncertain core withholds the whole node, since its taskset list could otherwise allow that core.
-- Reads: cpu_sets, faulty_cores

-- Quoting would not do for other names: kubectl takes "-x" for an option, and Slurm takes "ALL" or "n[1-9]" for many nodes.
CREATE OR REPLACE TEMP MACRO is_plain(name) AS
regexp_full_match(name, '[A-Za-z0-9][A-Za-z0-9._-]{0,252}') AND upper(name) <> 'ALL';

SET VARIABLE checked = CASE WHEN NOT is_plain(replace($taint_key, '/', '.')) THEN
    error('harvest operations health: taint_key may hold letters, digits and . _ - / only')
END;

CREATE OR REPLACE TABLE cordons AS
WITH nodes AS (
    SELECT
        node, node_id, max(since) AS since, count(DISTINCT number) + count(doubt) AS confirmed_cores, min(doubt) AS reason,
        CASE WHEN reason IS NULL THEN flatten(list(cpus)) END AS bad_cpus,
        CASE WHEN reason IS NULL THEN list(DISTINCT number) END AS numbers
    FROM faulty_cores
    WHERE is_confirmed AND (cpus IS NOT NULL OR doubt IS NOT NULL)
    GROUP BY node, node_id
)
SELECT
    node, since, confirmed_cores, cpu_list(bad_cpus) AS isolcpus,
    CASE WHEN reason IS NULL THEN cpu_list(cores_without(usable_cpus, bad_cpus)) END AS taskset, taint_for(numbers) AS taint,
    CASE WHEN is_plain(node_id) THEN format('kubectl taint nodes {} {} --overwrite', node_id, taint) END AS kubernetes,
    CASE WHEN is_plain(node_id) THEN
        format('scontrol update NodeName={} State=DRAIN Reason={}', node_id, split_part(taint, ':', 1).replace('=', ':'))
    END AS slurm,
    coalesce('uncertain: ' || reason, if(is_plain(node_id), 'ok', 'no commands: the name is not a plain host name')) AS status,
    node_id
FROM nodes LEFT JOIN cpu_sets USING (node_id)
ORDER BY node, node_id;

COMMENT ON TABLE cordons IS 'One row per node with a confirmed core in service: text for an operator, never applied by harvest.';
COMMENT ON COLUMN cordons.node IS 'The node, as the telemetry names it. NULL if that has none of this name.';
COMMENT ON COLUMN cordons.since IS 'The day whose numbering the lists follow.';
COMMENT ON COLUMN cordons.confirmed_cores IS 'How many cores are to be excluded.';
COMMENT ON COLUMN cordons.isolcpus IS 'Their CPUs, for the kernel''s isolcpus=.';
COMMENT ON COLUMN cordons.taskset IS 'All other CPUs, for taskset -c. NULL if they are unknown.';
COMMENT ON COLUMN cordons.taint IS 'The Kubernetes taint. It names logical cores, numbered through the node, or else by their first CPUs.';
COMMENT ON COLUMN cordons.kubernetes IS 'The command that sets the taint.';
COMMENT ON COLUMN cordons.slurm IS 'The command that drains the node.';
COMMENT ON COLUMN cordons.status IS 'ok, or why the node is left out of the command files. An uncertain cordon has no CPUs or commands.';
COMMENT ON COLUMN cordons.node_id IS 'The node, as text.';
