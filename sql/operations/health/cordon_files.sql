-- A file a layer. A name that is not plain appears in none, and no line begins with a name.
CREATE OR REPLACE TEMP MACRO layer_file(lines) AS
encode(E'# harvest cordon list, format 1. Review it before you apply it.\n' || coalesce(array_to_string(lines, E'\n') || E'\n', ''));

CREATE OR REPLACE TEMP VIEW plain_cordons AS FROM cordons WHERE is_plain(node::VARCHAR);

COPY (SELECT layer_file(list('# node ' || node || E'\nisolcpus=' || isolcpus ORDER BY node)) FROM plain_cordons)
TO ($files || '/isolcpus.txt') (FORMAT blob);

COPY (SELECT layer_file(list('# node ' || node || E'\ntaskset -c ' || taskset ORDER BY node)) FROM plain_cordons)
TO ($files || '/taskset.txt') (FORMAT blob);

COPY (SELECT layer_file(list(kubernetes ORDER BY node)) FROM plain_cordons) TO ($files || '/kubernetes.txt') (FORMAT blob);

COPY (SELECT layer_file(list(slurm ORDER BY node)) FROM plain_cordons) TO ($files || '/slurm.txt') (FORMAT blob);

-- The same as records. A site keeps those that it applied, and gives them back to be checked.
COPY (
    SELECT 1 AS format_version, node::VARCHAR AS node_id, since, isolcpus, taskset, taint, true AS drained FROM cordons ORDER BY node
) TO ($files || '/cordons.jsonl') (FORMAT json);
