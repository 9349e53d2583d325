-- One row a core and step, beside its baseline just before. Each stay of a die in a socket starts afresh.
CREATE OR REPLACE TEMP TABLE drift_steps AS
WITH series AS (
    SELECT
        node, socket, core, die_id, stay_start,
        list_sort(list({timestamp: timestamp, degrees: offset_degrees})) AS steps,
        _harvest_ewma([step.degrees FOR step IN steps], $drift_alpha) AS baselines
    FROM core_offsets
    GROUP BY node, socket, core, die_id, stay_start
),
steps AS (
    SELECT
        * EXCLUDE (steps, baselines), unnest(steps) AS step, generate_subscripts(steps, 1) AS position,
        unnest(list_prepend(NULL, baselines)[:-2]) AS baseline
    FROM series
)
SELECT
    node, socket, core, die_id, stay_start, step.timestamp, step.degrees AS offset_degrees, baseline.mean AS baseline_degrees,
    CASE WHEN die_id IS NOT NULL AND position > $drift_warm_up THEN
        (offset_degrees - baseline_degrees) / greatest(baseline.sd, $drift_min_sd)
    END AS z
FROM steps;
