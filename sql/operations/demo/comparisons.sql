-- One row per kind of trouble: what was planted, beside all that the analysis reports of that kind.
-- The databases of the six analyses must be attached under their own names.
-- Reads: anomalies.anomaly_nodes, drift.drift_cores, health.bad_batches, health.cordons, health.core_ledger,
--   health.sdc_events, heat.heat_windows, planted_days, planted_faults, planted_troubles, power.power_nodes,
--   quarter_hours.quarter_hour_labels
CREATE OR REPLACE TABLE work.trouble_comparisons AS
WITH in_service AS (
    SELECT
        days.node, fault IS NOT DISTINCT FROM 'socket-tag swap' AS is_uncertain,
        cpus_of([days.socket * $active + len([other FOR other IN active_cores IF other < core AND other IS DISTINCT FROM lost_core])]) AS cpus
    FROM planted_troubles JOIN planted_days AS days USING (die) LEFT JOIN planted_faults ON planted_faults.node = days.node
    WHERE trouble = 'faulty core' AND days.day = $demo_start + ($demo_days - 1)::INTEGER
),
planted(trouble, item) AS (
    SELECT trouble, concat_ws('/', node, socket, core) FROM planted_troubles WHERE trouble NOT IN ('bad batch', 'heat wave')
    UNION ALL SELECT trouble, node::VARCHAR FROM planted_troubles WHERE trouble = 'bad batch'
    UNION ALL SELECT trouble, since::DATE::VARCHAR FROM planted_troubles WHERE trouble = 'heat wave'
    UNION ALL SELECT 'Nagios alarm', node::VARCHAR FROM planted_troubles WHERE trouble = 'hung node'
    UNION ALL SELECT 'cordon', node || ': ' || if(is_uncertain, 'uncertain', 'CPUs ' || cpu_list(cpus)) FROM in_service
),
found(trouble, item) AS (
    -- A die is named after the node and socket where it was first seen.
    SELECT 'faulty core', regexp_replace(die_id, '[^/]*$', core::VARCHAR) FROM health.core_ledger WHERE state = 'confirmed'
    UNION ALL SELECT 'cordon', node_id || ': ' || coalesce('CPUs ' || isolcpus, 'uncertain') FROM health.cordons
    UNION ALL SELECT 'bad batch', node_id FROM health.sdc_events SEMI JOIN health.bad_batches USING (signature)
    UNION ALL SELECT 'drifting core', concat_ws('/', node, socket, core) FROM drift.drift_cores WHERE hard_alerts > 0
    UNION ALL SELECT 'lazy node', node::VARCHAR FROM power.power_nodes WHERE lazy
    UNION ALL SELECT 'meter at 0 W', node::VARCHAR FROM power.power_nodes WHERE zero_readings > 0
    UNION ALL SELECT 'Nagios alarm', node::VARCHAR FROM quarter_hours.quarter_hour_labels WHERE value > 0
    UNION ALL SELECT 'hung node', max_by(node, mean_score)::VARCHAR FROM anomalies.anomaly_nodes
    -- A hazard goes by the first day of the wave that it overlaps, or else by its own start.
    UNION ALL SELECT 'heat wave', coalesce(since::DATE::VARCHAR, window_start::VARCHAR)
    FROM heat.heat_windows
    LEFT JOIN planted_troubles ON trouble = 'heat wave' AND window_start < until AND window_start + $heat_window > since
    WHERE hazard
)
SELECT trouble, planted, found, planted IS NOT DISTINCT FROM found AS agrees
FROM (SELECT trouble, distinct_text(list(item)) AS planted FROM planted GROUP BY trouble)
FULL JOIN (SELECT trouble, distinct_text(list(item)) AS found FROM found GROUP BY trouble) USING (trouble)
ORDER BY lower(trouble);
