-- One file per layer, of the cordons that are certain. No line begins with a node's name.
-- Reads: cordons
CREATE OR REPLACE TEMP MACRO layer_file(lines) AS
encode(E'# harvest cordon list, format 1. Review it before you apply it.\n' || coalesce(array_to_string(lines, E'\n') || E'\n', ''));

CREATE OR REPLACE TEMP VIEW certain_cordons AS FROM cordons WHERE status = 'ok';

COPY (SELECT layer_file(list('# node ' || node_id || E'\nisolcpus=' || isolcpus ORDER BY node, node_id)) FROM certain_cordons)
TO ($files || '/isolcpus.txt') (FORMAT blob);

COPY (SELECT layer_file(list('# node ' || node_id || E'\ntaskset -c ' || taskset ORDER BY node, node_id)) FROM certain_cordons)
TO ($files || '/taskset.txt') (FORMAT blob);

COPY (SELECT layer_file(list(kubernetes ORDER BY node, node_id)) FROM certain_cordons) TO ($files || '/kubernetes.txt') (FORMAT blob);

COPY (SELECT layer_file(list(slurm ORDER BY node, node_id)) FROM certain_cordons) TO ($files || '/slurm.txt') (FORMAT blob);

-- The same as records. A site keeps those that it applied, and gives them back to be checked.
COPY (
    SELECT 1 AS format_version, node_id, since, isolcpus, taskset, taint, true AS drained
    FROM cordons
    WHERE isolcpus IS NOT NULL
    ORDER BY node, node_id
) TO ($files || '/cordons.jsonl') (FORMAT json);
