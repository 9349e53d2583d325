-- Quoting would not do for other names: kubectl takes "-x" for an option, and Slurm takes "ALL" or
-- "n[1-9]" for many nodes.
CREATE OR REPLACE TEMP MACRO is_plain(name) AS
regexp_full_match(name, '[A-Za-z0-9][A-Za-z0-9._-]{0,252}') AND upper(name) <> 'ALL';

SET VARIABLE checked = CASE WHEN NOT is_plain(replace($taint_key, '/', '.')) THEN
    error('harvest operations health: taint_key may hold letters, digits and . _ - / only')
END;

-- A node has one taint of a key, whose value has at most 63 characters.
CREATE OR REPLACE TEMP MACRO taint_for(numbers) AS
getvariable('taint_key') || '=core-' || CASE
    WHEN numbers IS NULL THEN 'unknown'
    WHEN len(array_to_string(numbers, '.')) > 58 THEN 'many'
    ELSE array_to_string(list_sort(numbers), '.')
END || ':NoSchedule';

-- One row a node with a confirmed core in service.
CREATE OR REPLACE TABLE cordons AS
WITH nodes AS (
    SELECT
        cores_now.node, max(day) AS since, min(caveat) AS caveat,
        list(number ORDER BY number) FILTER (state = 'confirmed' AND number IS NOT NULL) AS bad,
        list(number) FILTER (state IS DISTINCT FROM 'confirmed' AND number IS NOT NULL) AS good,
        count(*) FILTER (state = 'confirmed') AS confirmed_cores
    FROM cores_now
    LEFT JOIN core_ledger USING (die_id, core)
    GROUP BY cores_now.node
)
SELECT
    node, since, confirmed_cores, cpu_list(cpus_of(bad)) AS isolcpus, cpu_list(cpus_of(good)) AS taskset, taint_for(bad) AS taint,
    CASE WHEN is_plain(node::VARCHAR) THEN format('kubectl taint nodes {} {} --overwrite', node, taint) END AS kubernetes,
    CASE WHEN is_plain(node::VARCHAR) THEN
        format('scontrol update NodeName={} State=DRAIN Reason={}', node, split_part(taint, ':', 1).replace('=', ':'))
    END AS slurm,
    CASE
        WHEN NOT is_plain(node::VARCHAR) THEN 'no commands: the name is not a plain host name'
        WHEN bad IS NULL THEN 'no CPU lists: a socket has no recent numbering'
        ELSE coalesce(caveat, 'ok')
    END AS status
FROM nodes
WHERE confirmed_cores > 0
ORDER BY node;

COMMENT ON TABLE cordons IS 'One row a node with a confirmed core in service: text for an operator, never applied by harvest.';
COMMENT ON COLUMN cordons.node IS 'The node, as the telemetry names it.';
COMMENT ON COLUMN cordons.since IS 'The day whose numbering the lists follow.';
COMMENT ON COLUMN cordons.confirmed_cores IS 'How many cores are to be excluded.';
COMMENT ON COLUMN cordons.isolcpus IS 'Their CPUs, for the kernel''s isolcpus=.';
COMMENT ON COLUMN cordons.taskset IS 'All other CPUs, for taskset -c.';
COMMENT ON COLUMN cordons.taint IS 'The Kubernetes taint. It names logical cores, numbered through the node.';
COMMENT ON COLUMN cordons.kubernetes IS 'The command that sets the taint.';
COMMENT ON COLUMN cordons.slurm IS 'The command that drains the node.';
COMMENT ON COLUMN cordons.status IS 'ok, a caveat, or why a part is missing.';
